//! What several fuzz targets do with their input.

use hiprun_decoder::{Problem, Reader, Record};

/// Asks each record all that a caller can. Padding may make one record's text huge, so the work is bounded.
pub fn read_records<'a>(records: impl Iterator<Item = Result<Record<'a>, Problem>>) {
    let mut text = Vec::new();
    for record in records {
        match record {
            Ok(record) => {
                let _ = record.write_text(&mut text);
                let _ = (record.args().count(), record.origin(), record.problem());
            }
            Err(problem) => text.extend(problem.to_string().bytes()),
        }
        if text.len() > 1 << 22 {
            break;
        }
    }
}

/// Reads every batch of `reader`, and returns how many records and problems there were.
pub fn read_batches(reader: &mut Reader) -> usize {
    let batches = reader.map_while(Result::ok);
    batches
        .inspect(|batch| read_records(batch.records()))
        .map(|batch| batch.records().count())
        .sum()
}
