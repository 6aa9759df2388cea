//! The headers that hiprun brings, written out for one compilation.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

macro_rules! headers {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("include/", $name)))),*] };
}

const FILES: &[(&str, &str)] = headers!(
    "hiprun.h" "hiprun/conversions.h" "hiprun/cuda.h" "hiprun/grid.h" "hiprun/heap.h" "hiprun/host.h"
    "hiprun/host_calls.h" "hiprun/host_types.h" "hiprun/intrinsics.h" "hiprun/maths.h" "hiprun/maths_core.h"
    "hiprun/narrow.h" "hiprun/opencl.h" "hiprun/opencl_vectors.h" "hiprun/rocm.h" "hiprun/vectors.h" "hiprun/waves.h"
    "hip/hip_bf16.h" "hip/hip_cooperative_groups.h" "hip/hip_fp16.h" "hip/hip_runtime.h"
);

/// Headers that only include another.
const ALIASES: &[(&str, &[&str])] = &[
    (
        "hip/hip_runtime.h",
        &[
            "hip/hip_runtime_api.h",
            "hip/hip_common.h",
            "hip/hip_version.h",
            "hip/hip_vector_types.h",
            "hip/device_functions.h",
            "hip/math_functions.h",
        ],
    ),
    (
        "hiprun/cuda.h",
        &[
            "cuda.h",
            "cuda_profiler_api.h",
            "cuda_runtime.h",
            "cuda_runtime_api.h",
            "device_functions.h",
            "device_launch_parameters.h",
            "driver_functions.h",
            "math_constants.h",
            "vector_functions.h",
            "vector_types.h",
        ],
    ),
    ("hip/hip_fp16.h", &["cuda_fp16.h"]),
    ("hip/hip_bf16.h", &["cuda_bf16.h"]),
    ("hip/hip_cooperative_groups.h", &["cooperative_groups.h", "cooperative_groups/reduce.h"]),
];

/// The names of our templates' parameters, which source often defines as macros.
const SHORT_NAMES: [&str; 5] = ["A", "B", "N", "T", "U"];

/// How the macros start that configure headers, beside those that start with `_`.
const FOR_HEADERS: [&str; 4] = ["HIP", "NDEBUG", "OCML_", "ROCM_"];

/// Writes every header for which `is_installed` is false. The macros of `flags` do not reach into them.
pub fn write(
    folder: &Path,
    flags: &[OsString],
    is_installed: impl Fn(&str) -> bool,
) -> io::Result<()> {
    let macros: BTreeSet<&str> = private_macros(flags).chain(SHORT_NAMES).collect();
    let hide: String = macros
        .iter()
        .map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n"))
        .collect();
    let restore: String =
        macros.iter().map(|name| format!("#pragma pop_macro(\"{name}\")\n")).collect();
    let write = |name: &str, text: &str| {
        if is_installed(name) {
            return Ok(());
        }
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)
    };
    for (name, text) in FILES {
        write(name, &format!("{hide}#line 1\n{text}{restore}"))?;
    }
    for (header, aliases) in ALIASES {
        aliases.iter().try_for_each(|alias| write(alias, &format!("#include <{header}>\n")))?;
    }
    write("hiprun/cuda_names.h", &cuda_names())
}

/// The macros that `flags` define, but for those that are meant for headers.
fn private_macros(flags: &[OsString]) -> impl Iterator<Item = &str> {
    let definitions = flags.iter().enumerate().filter_map(|(index, flag)| {
        match flag.to_str()?.strip_prefix("-D")? {
            "" => flags.get(index + 1)?.to_str(),
            joined => Some(joined),
        }
    });
    let names = definitions.filter_map(|text| text.split(is_not_in_name).next());
    names.filter(|name| {
        name.starts_with(char::is_alphabetic)
            && !FOR_HEADERS.iter().any(|start| name.starts_with(start))
    })
}

fn is_not_in_name(character: char) -> bool {
    !character.is_alphanumeric() && character != '_'
}

/// CUDA's host interface is HIP's with another prefix.
fn cuda_names() -> String {
    let words = FILES.iter().flat_map(|(_, text)| text.split(is_not_in_name));
    let names = words.filter_map(|word| word.strip_prefix("hip"));
    let names: BTreeSet<&str> = names.filter(|name| name.starts_with(char::is_uppercase)).collect();
    let define = |name: &&str| match name.strip_prefix("DeviceAttribute") {
        Some(attribute) => format!("#define cudaDevAttr{attribute} hip{name}\n"),
        None => format!("#define cuda{name} hip{name}\n"),
    };
    names.iter().map(define).collect()
}
