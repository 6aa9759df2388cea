//! A wrong call must not compile, and the error must point at it. `TRYBUILD=overwrite` renews the expected text.

#[test]
fn wrong_calls_are_compile_errors() {
    let cases = trybuild::TestCases::new();
    // By name, since a pattern that matches no file passes.
    for name in ["c_formats", "rust_formats", "types"] {
        cases.compile_fail(format!("tests/mistakes/{name}.rs"));
    }
}
