//! From the value that a method returns to the JSON that goes out.

pub(crate) mod writer;
