//! Compiles and runs the Rust snippets of the manual, as doctests. Every page with a snippet is listed here.
#![cfg(doctest)]
