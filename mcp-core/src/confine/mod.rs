//! Keeps a client's lookups inside one channel, tenant or folder.
//!
//! Every refusal is a plain `None`, so that a method cannot tell a client more about what lies outside the
//! root than about what does not exist.

mod content;
mod disk;
mod path;
#[cfg(test)]
mod tests;

pub use content::ContentRoot;
pub use disk::DiskRoot;
