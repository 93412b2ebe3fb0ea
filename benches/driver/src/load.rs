//! Load on one server: a request in flight on each connection, from a single thread.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::{connection::Connection, expect::Expect, request::Request, server::Server};

const CONNECTIONS: usize = 32;
const LARGEST_REPLY: usize = 16 << 20;

pub struct Load {
    server: Server,
    connections: Vec<Connection>,
    expect: Expect,
    buffer: Vec<u8>,
}

impl Load {
    pub fn start(name: &str, input: &[u8], request: &Request, expect: Expect) -> Result<Self> {
        let (server, address) = Server::start(name, input)?;
        // An id for each connection shows up a reply that went to the wrong one.
        let connections = (100..100 + CONNECTIONS)
            .map(|id| Connection::open(address, request, id))
            .collect::<Result<_>>()?;
        Ok(Self { server, connections, expect, buffer: vec![0; LARGEST_REPLY] })
    }

    /// The body of one reply.
    pub fn reply(&mut self) -> Result<Vec<u8>> {
        self.connections[0].send()?;
        Ok(self.connections[0].receive(&mut self.buffer, &self.expect)?.to_vec())
    }

    /// Keeps the server busy for about `duration`, and returns its CPU microseconds per request.
    pub fn burst(&mut self, duration: Duration) -> Result<f64> {
        let before = self.server.cpu_time()?;
        let end = Instant::now() + duration;
        let mut replies = 0;
        self.connections.iter_mut().try_for_each(Connection::send)?;
        let mut more = true;
        while more {
            more = Instant::now() < end;
            for connection in &mut self.connections {
                connection.receive(&mut self.buffer, &self.expect)?;
                replies += 1;
                if more {
                    connection.send()?;
                }
            }
        }
        Ok((self.server.cpu_time()? - before).as_secs_f64() * 1e6 / f64::from(replies))
    }
}
