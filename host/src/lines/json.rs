//! The objects of `--json`, one a line.

use hiprun_decoder::{Loss, Record, Run, Stop, Stream, Value};
use serde::{Serialize, Serializer};

use super::Tally;

/// Appends the `print` object of a record whose text is `text`.
pub fn print(out: &mut Vec<u8>, record: &Record<'_>, text: &[u8], input: Option<&str>) {
    let origin = record.origin();
    let source = origin.and_then(|origin| origin.source);
    let mut object = Object::new(out, "print");
    object.put("text", &String::from_utf8_lossy(text));
    object.put("stream", if record.stream() == Stream::Stdout { "stdout" } else { "stderr" });
    object.put("format", &String::from_utf8_lossy(record.format().text()));
    object.put("args", &Args(record));
    object.put_known("block", origin.map(|origin| origin.block));
    object.put_known("thread", origin.map(|origin| origin.thread));
    object.put_known("file", source.map(|source| source.0));
    object.put_known("line", source.map(|source| source.1));
    // JSON cannot hold bytes that are not UTF-8, and `text` has lost them.
    object.put_known("bytes", str::from_utf8(text).is_err().then_some(text));
    object.end(input);
}

/// Adds `count` to the object that ends `out`.
pub(super) fn add_count(out: &mut Vec<u8>, count: u64) {
    out.truncate(out.len() - END.len());
    let mut object = Object(out);
    object.put("count", &count);
    object.end(None);
}

/// Appends the `fault` object, if there was a fault.
pub fn fault(out: &mut Vec<u8>, run: &Run, input: Option<&str>) {
    if let Some(fault) = &run.fault {
        let mut object = Object::new(out, "fault");
        object.put("kind", &fault.kind);
        object.put("message", &fault.message);
        object.put_known("block", fault.block);
        object.put_known("thread", fault.thread);
        object.put_known("file", fault.file.as_ref());
        object.put_known("line", fault.line);
        object.end(input);
    }
}

/// Appends the `summary` object.
pub fn summary(out: &mut Vec<u8>, run: &Run, tally: &Tally, input: Option<&str>) {
    let Tally { records, problems, .. } = *tally;
    let mut object = Object::new(out, "summary");
    // A raw buffer does not say where it ran.
    object.put("device", &Some(&run.device).filter(|device| !device.is_empty()));
    object.put("target", &Some(&run.target).filter(|target| !target.is_empty()));
    object.put("records", &records);
    match run.loss {
        Loss::None => object.put("lost", &0),
        Loss::Counted(lost) => object.put("lost", &lost),
        _ => {}
    }
    object.put_known("stack_peak", run.stack_peak);
    object.put_known("wave_instructions", run.wave_instructions);
    object.put_known("problems", (problems > 0).then_some(problems));
    object.put_known(
        "stopped",
        run.stop.map(|stop| if stop == Stop::Timeout { "timeout" } else { "interrupt" }),
    );
    object.end(input);
}

const END: &[u8] = b"}\n";

struct Object<'a>(&'a mut Vec<u8>);

impl<'a> Object<'a> {
    fn new(out: &'a mut Vec<u8>, kind: &str) -> Self {
        [r#"{"type":""#, kind, "\""]
            .iter()
            .for_each(|piece| out.extend_from_slice(piece.as_bytes()));
        Self(out)
    }

    fn put(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        [",\"", key, "\":"].iter().for_each(|piece| self.0.extend_from_slice(piece.as_bytes()));
        serde_json::to_writer(&mut *self.0, value)
            .expect("these values all have a JSON form, and a Vec takes any write");
    }

    fn put_known(&mut self, key: &str, value: Option<impl Serialize>) {
        if let Some(value) = value {
            self.put(key, &value);
        }
    }

    /// `input` names the file, where there are several.
    fn end(mut self, input: Option<&str>) {
        self.put_known("dump", input);
        self.0.extend_from_slice(END);
    }
}

struct Args<'r, 'a>(&'r Record<'a>);

impl Serialize for Args<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.args().map(Arg))
    }
}

struct Arg<'a>(Value<'a>);

impl Serialize for Arg<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Value::Signed(number) => number.serialize(serializer),
            Value::Unsigned(number) => number.serialize(serializer),
            Value::Float(number) if number.is_finite() => number.serialize(serializer),
            // JSON has no such numbers. Python's float() and JavaScript's Number() read these spellings.
            Value::Float(number) if number.is_nan() => "NaN".serialize(serializer),
            Value::Float(number) => {
                if *number > 0.0 { "Infinity" } else { "-Infinity" }.serialize(serializer)
            }
            Value::Bool(truth) => truth.serialize(serializer),
            Value::Char(letter) => letter.serialize(serializer),
            Value::Str(text) => String::from_utf8_lossy(text).serialize(serializer),
            Value::Pointer(address) => serializer.collect_str(&format_args!("{address:#x}")),
            Value::Vector(lanes) => serializer.collect_seq(lanes.iter().cloned().map(Arg)),
            _ => serializer.serialize_none(),
        }
    }
}
