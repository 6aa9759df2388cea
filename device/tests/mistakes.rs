//! A wrong call must not compile, and the error must point at it. `TRYBUILD=overwrite` renews the expected text.

#[test]
fn wrong_calls_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/mistakes/*.rs");
}
