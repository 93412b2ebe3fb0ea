//! The floor: answers each request with the bytes that it was given on standard input.

use std::io;

#[tokio::main]
async fn main() -> io::Result<()> {
    fixture::serve(fixture::floor(io::read_to_string(io::stdin())?.leak())).await
}
