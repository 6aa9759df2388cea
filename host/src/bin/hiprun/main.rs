//! The `hiprun` command.

fn main() {}
