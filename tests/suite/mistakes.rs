//! Each mistake gives one compile error, on its own span, that says how to fix it.
//!
//! After a change to a message, run this with `TRYBUILD=overwrite` and read the difference.

#[test]
fn each_mistake_gives_its_own_error() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
