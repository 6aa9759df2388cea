//! `--device`, and `hiprun devices`.

use std::io::Write;
use std::str::FromStr;

use hiprun::{CodeObject, Device, Error, HipError};

use crate::exit::Exit;
use crate::say;

/// The value of `--device` and `HIPRUN_DEVICE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    #[default]
    Auto,
    Emulator,
    Hip(usize),
}

impl FromStr for Choice {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            // An empty HIPRUN_DEVICE is as good as none.
            "auto" | "" => Ok(Self::Auto),
            "emu" => Ok(Self::Emulator),
            "hip" => Ok(Self::Hip(0)),
            other => {
                let index = other.strip_prefix("hip:").and_then(|index| index.parse().ok());
                index
                    .map(Self::Hip)
                    .ok_or("expected auto, emu, hip or hip:N, as `hiprun devices` lists them")
            }
        }
    }
}

/// The device to run `code` on, with a note of which it is. `target` is the one to emulate, if the user named it.
pub fn open(choice: Choice, code: &CodeObject, target: Option<&str>) -> anyhow::Result<Device> {
    choose(choice, code, target).inspect(|device| announce(choice, device))
}

/// As [`open`], without the note.
pub fn choose(choice: Choice, code: &CodeObject, target: Option<&str>) -> anyhow::Result<Device> {
    let emulator = || target.map_or_else(|| Device::emulator_for(code), Device::emulator);
    match choice {
        Choice::Emulator => Ok(emulator()?),
        Choice::Hip(index) => Ok(gpu(index)?),
        Choice::Auto => {
            // SAFETY: as for `gpu`.
            let device = unsafe {
                hiprun::catch_hip_aborts();
                Device::auto(code)?
            };
            Ok(if device.is_emulator() { emulator()? } else { device })
        }
    }
}

/// Says what `auto` came to.
pub fn announce(choice: Choice, device: &Device) {
    let target = device.target();
    match choice {
        Choice::Auto if device.is_emulator() => {
            say::note(format_args!("running on the emulator ({target}){}", why_no_gpu()));
        }
        Choice::Auto => {
            say::note(format_args!("running on {}, {} ({target})", device.id(), device.name()))
        }
        _ => {}
    }
}

/// The end of a sentence, empty on a machine without a GPU.
fn why_no_gpu() -> String {
    match gpus() {
        Ok(gpus) => {
            let gpus: Vec<_> =
                gpus.iter().map(|gpu| format!("{} ({})", gpu.id(), gpu.target())).collect();
            format!(", since the code does not fit {}", gpus.join(" or "))
        }
        Err(Error::Hip(HipError::NoLibrary | HipError::NoGpu)) => String::new(),
        Err(error) => format!(": {error}"),
    }
}

/// The processor of the GPU that `choice` would use, if there is one: the default to compile for.
pub fn gpu_target(choice: Choice) -> Option<String> {
    let index = match choice {
        Choice::Emulator => return None,
        Choice::Auto => 0,
        Choice::Hip(index) => index,
    };
    gpu(index).ok()?.target().split(':').next().map(String::from)
}

fn gpu(index: usize) -> hiprun::Result<Device> {
    // SAFETY: running the user's kernel is what the user asked for, and the command never aborts on purpose.
    unsafe {
        hiprun::catch_hip_aborts();
        Device::hip(index)
    }
}

/// Every GPU; an error if there is none.
fn gpus() -> hiprun::Result<Vec<Device>> {
    (0..Device::hip_count()?.max(1)).map(gpu).collect()
}

#[derive(clap::Args)]
pub struct Args {
    /// One JSON object per device
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let gpus = gpus();
    let mut rows: Vec<_> =
        gpus.iter().flatten().map(|gpu| (gpu.id(), Some(gpu.target()), gpu.name())).collect();
    rows.push(("emu", None, "built-in emulator"));
    let width = rows.iter().filter_map(|(_, target, _)| target.map(str::len)).max().unwrap_or(0);
    let mut out = std::io::stdout().lock();
    for (id, target, name) in rows {
        if args.json {
            writeln!(
                out,
                "{}",
                serde_json::json!({"type": "device", "device": id, "target": target, "name": name})
            )?;
        } else {
            writeln!(out, "{id:6} {:width$}  {name}", target.unwrap_or("any"))?;
        }
    }
    if let Err(error) = gpus {
        say::note(error);
    }
    Ok(Exit::Success)
}
