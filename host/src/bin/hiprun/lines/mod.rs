//! Shows records.
