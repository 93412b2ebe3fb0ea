//! Runs the program, and uses it over HTTP.

mod client;
mod program;

mod mcp;
mod processes;
mod rest;
