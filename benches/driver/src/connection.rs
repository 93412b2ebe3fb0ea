//! A kept-alive HTTP connection that repeats one request and checks every reply.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::{expect::Expect, request::Request};

const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Connection {
    socket: TcpStream,
    id: usize,
    request: Vec<u8>,
    /// The last reply that passed the full check. A reply with the same bytes needs no parsing, which
    /// keeps the driver cheap.
    checked: Option<Vec<u8>>,
}

impl Connection {
    pub fn open(address: SocketAddr, request: &Request, id: usize) -> Result<Self> {
        let socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        Ok(Self { socket, id, request: request.encode(id, address), checked: None })
    }

    pub fn send(&mut self) -> Result<()> {
        self.socket.write_all(&self.request).context("cannot send the request")
    }

    /// Reads one reply into `buffer`, and returns its body if that is right.
    pub fn receive<'a>(&mut self, buffer: &'a mut [u8], expect: &Expect) -> Result<&'a [u8]> {
        let mut filled = 0;
        let (status, body) = loop {
            let count = self.socket.read(&mut buffer[filled..]).context("no reply")?;
            ensure!(count > 0, "the server hung up");
            filled += count;
            if let Some(head) = parse_head(&buffer[..filled])? {
                break head;
            }
        };
        let rest =
            buffer.get_mut(filled..body.end).context("the reply does not fit its length or the buffer")?;
        self.socket.read_exact(rest).context("the reply was cut short")?;

        let body = &buffer[body];
        let excerpt = || format!("{:.400}", String::from_utf8_lossy(body));
        ensure!(status == 200, "HTTP {status}: {}", excerpt());
        if self.checked.as_deref() != Some(body) {
            expect.check(self.id, body).with_context(excerpt)?;
            self.checked = Some(body.to_vec());
        }
        Ok(body)
    }
}

/// The status and the place of the body, once the whole head has come.
fn parse_head(bytes: &[u8]) -> Result<Option<(u16, Range<usize>)>> {
    let mut headers = [httparse::EMPTY_HEADER; 16];
    let mut head = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(start) = head.parse(bytes)? else { return Ok(None) };
    let length = head.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let length: usize = str::from_utf8(length.context("the reply has no Content-Length")?.value)?.parse()?;
    Ok(head.code.map(|status| (status, start..start + length)))
}
