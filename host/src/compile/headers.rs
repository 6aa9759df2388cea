//! The headers that hiprun brings, written out for one compilation.

use std::collections::BTreeSet;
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

/// Writes every header for which `is_installed` is false.
pub fn write(folder: &Path, is_installed: impl Fn(&str) -> bool) -> io::Result<()> {
    let write = |name: &str, text: &str| {
        if is_installed(name) {
            return Ok(());
        }
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)
    };
    for (name, text) in FILES {
        write(name, text)?;
    }
    for (header, aliases) in ALIASES {
        aliases.iter().try_for_each(|alias| write(alias, &format!("#include <{header}>\n")))?;
    }
    write("hiprun/cuda_names.h", &cuda_names())
}

/// CUDA's host interface is HIP's with another prefix.
fn cuda_names() -> String {
    let words =
        FILES.iter().flat_map(|(_, text)| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let names = words.filter_map(|word| word.strip_prefix("hip"));
    let names: BTreeSet<&str> = names.filter(|name| name.starts_with(char::is_uppercase)).collect();
    let define = |name: &&str| match name.strip_prefix("DeviceAttribute") {
        Some(attribute) => format!("#define cudaDevAttr{attribute} hip{name}\n"),
        None => format!("#define cuda{name} hip{name}\n"),
    };
    names.iter().map(define).collect()
}
