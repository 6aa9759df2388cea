//! What a Triton kernel needs and its code object does not say. Triton's cache has that in a JSON file beside it.

use std::io::Read;
use std::path::Path;

use hiprun_object::{ArgumentKind, Kernel, Object};
use serde::Deserialize;

use crate::{Arg, Device, Result};

/// Triton's files are a few KiB.
const MAX_JSON_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct Metadata {
    name: String,
    shared: u64,
    num_warps: u32,
    /// Each has a pointer among the kernel's arguments. Triton 3.5 to 3.7 have both pointers, and only the second key.
    global_scratch_size: Option<u64>,
    profile_scratch_size: Option<u64>,
}

/// What a launch must be given beyond the user's arguments.
#[derive(Default)]
pub struct Needs {
    /// Bytes of dynamic LDS.
    pub shared: u64,
    /// The threads of a block.
    pub threads: Option<u32>,
    /// Whether the kernel is Triton's and its JSON is missing, so that `shared` is unknown.
    pub lacks_json: bool,
    /// For each of the pointers that Triton appends to the arguments, its bytes for a block.
    scratch: Vec<u64>,
}

impl Needs {
    /// `json` is Triton's metadata. Gives nothing for a kernel that is not Triton's.
    pub fn of(json: Option<&str>, object: &Object, kernel: &Kernel) -> Self {
        let metadata = json.and_then(|json| serde_json::from_str::<Metadata>(json).ok());
        match metadata.filter(|metadata| metadata.name == kernel.name) {
            Some(metadata) => Self {
                shared: metadata.shared,
                threads: metadata.num_warps.checked_mul(kernel.wave_size),
                lacks_json: false,
                scratch: match (metadata.global_scratch_size, metadata.profile_scratch_size) {
                    (global, Some(profile)) => vec![global.unwrap_or(0), profile],
                    (global, None) => Vec::from_iter(global),
                },
            },
            None if object.is_from_triton() => {
                Self { scratch: vec![0; 2], lacks_json: true, ..Self::default() }
            }
            None => Self::default(),
        }
    }

    /// How many pointers Triton appends to the user's arguments.
    pub fn appended(&self) -> usize {
        self.scratch.len()
    }

    /// The scratch pointers, unless `given` arguments are not just the others.
    pub fn scratch_pointers(
        &self,
        kernel: &Kernel,
        given: usize,
        grid: [u32; 3],
        device: &Device,
    ) -> Result<Vec<Arg>> {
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

/// The text of the JSON file that lies beside the code object at `code`.
pub fn json_beside(code: &Path) -> Option<String> {
    let path = code.with_extension("json");
    let mut text = String::new();
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    file.take(MAX_JSON_BYTES).read_to_string(&mut text).ok()?;
    Some(text.trim_start_matches('\u{feff}').to_owned())
}
