//! The pipes to a server that speaks stdio.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::{Arc, mpsc};

use anyhow::{Result, ensure};

use crate::request::Request;

pub struct Pipes {
    input: mpsc::Sender<Arc<[u8]>>,
    output: BufReader<ChildStdout>,
}

impl Pipes {
    /// Takes the pipes, and shakes hands if `first` is an older client's.
    pub fn open(mut stdin: ChildStdin, stdout: ChildStdout, first: &Request) -> Result<Self> {
        // A thread writes, since a server may stop reading until its replies are read.
        let (input, lines) = mpsc::channel::<Arc<[u8]>>();
        std::thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(&line)));
        let mut pipes = Self { input, output: BufReader::with_capacity(1 << 16, stdout) };
        if first.older {
            let [hello, ready] = first.handshake().map(|request| Self::encode(&request, 0).into());
            pipes.send(&hello)?;
            pipes.receive(&mut Vec::new())?;
            pipes.send(&ready)?;
        }
        Ok(pipes)
    }

    pub fn encode(request: &Request, id: usize) -> Vec<u8> {
        (request.message(id) + "\n").into_bytes()
    }

    pub fn send(&self, line: &Arc<[u8]>) -> Result<()> {
        Ok(self.input.send(Arc::clone(line))?)
    }

    pub fn receive(&mut self, line: &mut Vec<u8>) -> Result<()> {
        line.clear();
        ensure!(self.output.read_until(b'\n', line)? > 0, "the server ended");
        Ok(())
    }
}
