//! Sums the floating-point arguments of each format in a dump, without making any text.
//!
//! ```sh
//! hiprun kernel.co --dump run.dump
//! cargo run -p hiprun-decoder --example sum_floats < run.dump
//! ```

use std::collections::BTreeMap;

use hiprun_decoder::{Input, Reader, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let reader = Reader::dump(Input::stream(std::io::stdin()))?;
    println!("kernel {} on {}", reader.run().kernel, reader.run().target);

    let mut sums = BTreeMap::<Vec<u8>, f64>::new();
    for batch in reader {
        for record in batch?.records() {
            let record = record?;
            for argument in record.args() {
                if let Value::Float(number) = argument {
                    *sums.entry(record.format().text().into()).or_default() += number;
                }
            }
        }
    }
    for (format, sum) in sums {
        println!("{sum} from \"{}\"", format.escape_ascii());
    }
    Ok(())
}
