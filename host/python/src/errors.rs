//! The library's errors as the exceptions of `hiprun/_errors.py`.

use hiprun::Misfit;
use pyo3::{PyErr, import_exception};

import_exception!(hiprun._errors, Error);
import_exception!(hiprun._errors, ArgumentError);
import_exception!(hiprun._errors, CompileError);
import_exception!(hiprun._errors, Loss);
import_exception!(hiprun._errors, NotFound);

pub fn raise(error: hiprun::Error) -> PyErr {
    let message = error.to_string();
    match error {
        hiprun::Error::Misfit(Misfit::UnknownKernel { .. } | Misfit::UnknownGlobal { .. }) => {
            NotFound::new_err(message)
        }
        hiprun::Error::Misfit(_) => ArgumentError::new_err(message),
        _ => Error::new_err(message),
    }
}

pub fn bad_argument(reason: impl ToString) -> PyErr {
    ArgumentError::new_err(reason.to_string())
}
