//! The command's rules for numbers and element types, by NumPy's names or ours.

use hiprun::internal::array::{Element, Number};
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use crate::errors::bad_argument;

/// The bytes of an `int` or a `float` as an `element`, if that can hold it.
#[pyfunction]
pub fn pack_number(value: &Bound<'_, PyAny>, element: &str) -> PyResult<Vec<u8>> {
    let element = Element::named(element)
        .ok_or_else(|| bad_argument(format!("there is no type {element}")))?;
    let number = if value.is_instance_of::<PyFloat>() {
        if !element.is_float() {
            return Err(bad_argument(format!("it is a float, but the kernel takes {element}")));
        }
        Number::Float(value.extract()?)
    } else {
        Number::Int(value.extract().map_err(|_| bad_argument(element.misfit(value)))?)
    };
    let mut bytes = Vec::new();
    element.push(number, &mut bytes).ok_or_else(|| bad_argument(element.misfit(value)))?;
    Ok(bytes)
}

/// Whether a kernel that wants elements of one type can be given those of another.
#[pyfunction]
pub fn passes_for(given: &str, wanted: &str) -> bool {
    let both = Element::named(given).zip(Element::named(wanted));
    both.is_some_and(|(given, wanted)| given.passes_for(wanted))
}
