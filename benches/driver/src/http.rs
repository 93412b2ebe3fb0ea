//! A kept-alive HTTP connection.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::request::Request;

const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Connection {
    socket: BufReader<TcpStream>,
    address: SocketAddr,
    session: Option<String>,
}

impl Connection {
    /// Connects, and shakes hands if `first` is an older client's.
    pub fn open(address: SocketAddr, first: &Request) -> Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        let mut connection = Self { socket: BufReader::new(socket), address, session: None };
        for request in first.handshake().iter().filter(|_| first.older) {
            connection.send(&connection.encode(request, 0))?;
            connection.receive(&mut Vec::new())?;
        }
        Ok(connection)
    }

    pub fn encode(&self, request: &Request, id: usize) -> Vec<u8> {
        request.post(id, self.address, self.session.as_deref())
    }

    pub fn send(&mut self, request: &[u8]) -> Result<()> {
        self.socket.get_mut().write_all(request).context("cannot send the request")
    }

    /// Reads the body of one reply.
    pub fn receive(&mut self, body: &mut Vec<u8>) -> Result<()> {
        let mut head = Vec::with_capacity(512);
        while !head.ends_with(b"\r\n\r\n") {
            ensure!(self.socket.read_until(b'\n', &mut head).context("no reply")? > 0, "the server hung up");
        }
        let mut headers = [httparse::EMPTY_HEADER; 32];
        httparse::Response::new(&mut headers).parse(&head)?;
        let header = |name| {
            let found = headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            str::from_utf8(found.value).ok()
        };
        if self.session.is_none() {
            self.session = header("mcp-session-id").map(str::to_owned);
        }
        match header("content-length") {
            Some(length) => self.read(body, 0, length.parse()?),
            None => self.read_chunks(body),
        }
    }

    fn read_chunks(&mut self, body: &mut Vec<u8>) -> Result<()> {
        let mut filled = 0;
        loop {
            let mut line = String::new();
            self.socket.read_line(&mut line)?;
            let length = usize::from_str_radix(line.trim(), 16).context("not a chunk")?;
            self.read(body, filled, length)?;
            self.socket.read_exact(&mut [0; 2])?;
            filled += length;
            if length == 0 {
                return Ok(());
            }
        }
    }

    fn read(&mut self, body: &mut Vec<u8>, start: usize, length: usize) -> Result<()> {
        body.resize(start + length, 0);
        self.socket.read_exact(&mut body[start..]).context("the reply was cut short")
    }
}
