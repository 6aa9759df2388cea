//! What a Triton kernel needs and its code object does not say. Triton's cache has that in a JSON file beside it.

use std::io::Read;
use std::path::Path;

use hiprun::{Arg, Device};
use hiprun_object::{ArgumentKind, Kernel, Object};
use serde::Deserialize;

use crate::say;

/// Triton's files are a few KiB.
const MAX_JSON_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct Metadata {
    name: String,
    shared: u64,
    num_warps: u32,
    /// Each is there from the release that added its pointer to the kernel's arguments.
    global_scratch_size: Option<u64>,
    profile_scratch_size: Option<u64>,
}

#[derive(Default)]
pub struct Needs {
    pub shared: u64,
    pub threads: Option<u32>,
    /// For each of the pointers that Triton appends to the arguments, its bytes for a block.
    scratch: Vec<u64>,
}

impl Needs {
    /// Nothing, for a kernel that is not Triton's. `shared` is what the user gave.
    pub fn of(file: &Path, object: &Object, kernel: &Kernel, shared: Option<u64>) -> Self {
        let json = file.with_extension("json");
        let needs = match read(&json).filter(|metadata| metadata.name == kernel.name) {
            Some(metadata) => Self {
                shared: metadata.shared,
                threads: metadata.num_warps.checked_mul(kernel.wave_size),
                scratch: [metadata.global_scratch_size, metadata.profile_scratch_size]
                    .into_iter()
                    .flatten()
                    .collect(),
            },
            None if object.is_from_triton() => {
                if shared.is_none() {
                    say::note(format_args!(
                        "a Triton kernel's LDS size is in {}, which is missing; if it uses LDS, give --shared",
                        json.display()
                    ));
                }
                Self { scratch: vec![0; 2], ..Self::default() }
            }
            None => Self::default(),
        };
        Self { shared: shared.unwrap_or(needs.shared), ..needs }
    }

    /// The scratch pointers, unless `given` arguments are not just the others.
    pub fn scratch_pointers(
        &self,
        kernel: &Kernel,
        given: usize,
        grid: [u32; 3],
        device: &Device,
    ) -> hiprun::Result<Vec<Arg>> {
        let left = kernel.args.get(given..).unwrap_or_default();
        if left.len() != self.scratch.len()
            || left.iter().any(|arg| arg.kind != ArgumentKind::Buffer)
        {
            return Ok(Vec::new());
        }
        let pointer = |&each: &u64| match grid
            .iter()
            .fold(each, |bytes, &blocks| bytes.saturating_mul(blocks.into()))
        {
            0 => Ok(Arg::null()),
            bytes => Ok(Arg::from(&device.zeroed::<u8>(bytes as usize)?)),
        };
        self.scratch.iter().map(pointer).collect()
    }
}

fn read(path: &Path) -> Option<Metadata> {
    let mut text = String::new();
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    file.take(MAX_JSON_BYTES).read_to_string(&mut text).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}
