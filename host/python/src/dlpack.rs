//! Reading a DLPack capsule. NumPy's own reader lacks the narrow floats, and takes older producers for read-only.

use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::bad_argument;

/// `DLTensor` of dlpack.h. It is the first field of the unversioned `DLManagedTensor`.
#[repr(C)]
struct Tensor {
    data: usize,
    device_type: i32,
    device_id: i32,
    dimensions: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Null means C order.
    strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensorVersioned`.
#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    context: usize,
    deleter: usize,
    flags: u64,
    tensor: Tensor,
}

/// `kDLCPU`, and the pinned memory of CUDA and ROCm.
const HOST_DEVICES: [i32; 3] = [1, 3, 11];
/// The flags `READ_ONLY` and `IS_COPIED`: in neither case would a write reach the owner.
const UNWRITABLE: u64 = 0b11;

#[derive(IntoPyObject)]
pub struct Description {
    address: usize,
    shape: Vec<i64>,
    strides: Option<Vec<i64>>,
    code: u8,
    bits: u32,
    is_read_only: bool,
}

/// The capsule is not consumed: it keeps the tensor alive, and frees it when it is dropped.
#[pyfunction]
pub fn describe_capsule(capsule: &Bound<'_, PyCapsule>) -> PyResult<Description> {
    let (tensor, flags) = if capsule.is_valid_checked(Some(c"dltensor_versioned")) {
        let pointer = capsule.pointer_checked(Some(c"dltensor_versioned"))?;
        // SAFETY: every version of a capsule of this name starts with its major number.
        let major = unsafe { pointer.cast::<u32>().read() };
        if major != 1 {
            return Err(bad_argument(format!(
                "it is of DLPack {major}, and hiprun reads DLPack 1"
            )));
        }
        // SAFETY: DLPack 1 fixes what a capsule of this name holds.
        let versioned = unsafe { pointer.cast::<Versioned>().as_ref() };
        (&versioned.tensor, versioned.flags)
    } else {
        // SAFETY: DLPack fixes what a capsule of this name holds.
        (unsafe { capsule.pointer_checked(Some(c"dltensor"))?.cast::<Tensor>().as_ref() }, 0)
    };
    if !HOST_DEVICES.contains(&tensor.device_type) {
        return Err(bad_argument("it is not in the host's memory; copy it to the CPU"));
    }
    let each_dimension = |numbers: *const i64| {
        // SAFETY: both lists have a number for each dimension.
        Vec::from_iter((0..tensor.dimensions as isize).map(|axis| unsafe { *numbers.offset(axis) }))
    };
    Ok(Description {
        address: if tensor.data == 0 { 0 } else { tensor.data + tensor.byte_offset as usize },
        shape: each_dimension(tensor.shape),
        strides: (!tensor.strides.is_null()).then(|| each_dimension(tensor.strides)),
        code: tensor.code,
        bits: u32::from(tensor.bits) * u32::from(tensor.lanes),
        is_read_only: flags & UNWRITABLE != 0,
    })
}
