//! Compiles and runs the Rust snippets of the manual, as doctests. Every page with a snippet is listed here.
#![cfg(doctest)]

#[doc = include_str!("../../docs/confinement.md")]
mod confinement {}

#[doc = include_str!("../../docs/shaping.md")]
mod shaping {}
