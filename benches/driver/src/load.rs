//! Load on one server: a fixed number of requests in flight, and a check of every reply.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{expect::Expect, http::Connection, row::Contender, server::Server, stdio::Pipes};

/// A request and what it must bring.
struct Exchange {
    request: Arc<[u8]>,
    expect: Expect,
    /// The last reply that passed. One with the same bytes needs no parsing, which keeps the driver cheap.
    checked: Option<Vec<u8>>,
}

/// An exchange's id is its place plus this, so that all have as many digits.
const FIRST_ID: usize = 1000;

enum Link {
    /// Exchange `n` goes by connection `n % lanes`.
    Http(Vec<Connection>),
    Stdio(Pipes),
}

pub struct Load {
    server: Server,
    link: Link,
    lanes: usize,
    /// How many calls one request stands for.
    weight: u32,
    exchanges: Vec<Exchange>,
    /// The exchange that is sent next. They go round in order.
    next: usize,
    reply: Vec<u8>,
}

impl Load {
    /// Starts the server with `input`, and makes every exchange once.
    pub fn start(contender: &Contender, lanes: usize, input: &[u8]) -> Result<Self> {
        let mut server = Server::start(contender)?;
        let first = &contender.script[0].0;
        let link = if contender.has("stdio") {
            let (stdin, stdout) = server.pipes();
            Link::Stdio(Pipes::open(stdin, stdout, first)?)
        } else {
            let address = server.listen(input)?;
            Link::Http((0..lanes).map(|_| Connection::open(address, first)).collect::<Result<_>>()?)
        };
        let script = contender.script.iter().cycle().take(contender.script.len().next_multiple_of(lanes));
        let exchanges = Vec::from_iter(script.enumerate().map(|(place, (request, expect))| {
            let request = match &link {
                Link::Http(connections) => connections[place % lanes].encode(request, FIRST_ID + place),
                Link::Stdio(_) => Pipes::encode(request, FIRST_ID + place),
            };
            Exchange { request: request.into(), expect: expect.clone(), checked: None }
        }));
        let weight = if contender.has("in-process") { fixture::REPEATS } else { 1 };
        let mut load = Self { server, link, lanes, weight, exchanges, next: 0, reply: Vec::new() };
        for _ in 0..load.exchanges.len() / lanes {
            load.step()?;
        }
        Ok(load)
    }

    /// The body of the latest reply.
    pub fn reply(&self) -> &[u8] {
        &self.reply
    }

    /// Makes one exchange in each lane, and gives the last reply.
    pub fn step(&mut self) -> Result<&[u8]> {
        self.run(Duration::ZERO)?;
        Ok(&self.reply)
    }

    /// Keeps the server busy for about `duration`, and returns its CPU microseconds per request.
    pub fn burst(&mut self, duration: Duration) -> Result<f64> {
        let before = self.server.cpu_time()?;
        let calls = self.run(duration)? * self.weight;
        Ok((self.server.cpu_time()? - before).as_secs_f64() * 1e6 / f64::from(calls))
    }

    /// Sends a request for each reply until `duration` is over, and returns how many there were.
    fn run(&mut self, duration: Duration) -> Result<u32> {
        let end = Instant::now() + duration;
        let mut replies = 0;
        (0..self.lanes).try_for_each(|_| self.send())?;
        let mut more = true;
        while more {
            more = Instant::now() < end;
            let oldest = self.next + self.exchanges.len() - self.lanes;
            for place in oldest..oldest + self.lanes {
                self.receive(place % self.exchanges.len())?;
                replies += 1;
                if more && matches!(self.link, Link::Http(_)) {
                    self.send()?;
                }
            }
            // On one pipe an id is free again only once its own reply has come.
            if more && matches!(self.link, Link::Stdio(_)) {
                (0..self.lanes).try_for_each(|_| self.send())?;
            }
        }
        Ok(replies)
    }

    fn send(&mut self) -> Result<()> {
        let request = &self.exchanges[self.next].request;
        match &mut self.link {
            Link::Http(connections) => connections[self.next % self.lanes].send(request)?,
            Link::Stdio(pipes) => pipes.send(request)?,
        }
        self.next = (self.next + 1) % self.exchanges.len();
        Ok(())
    }

    fn receive(&mut self, mut place: usize) -> Result<()> {
        match &mut self.link {
            Link::Http(connections) => connections[place % self.lanes].receive(&mut self.reply)?,
            Link::Stdio(pipes) => {
                pipes.receive(&mut self.reply)?;
                // Replies come in any order.
                let known = self.exchanges.iter().position(|it| it.checked.as_ref() == Some(&self.reply));
                place = known.or_else(|| place_of(&self.reply)).context("a reply without our id")?;
            }
        }
        let exchange = self.exchanges.get_mut(place).context("a reply without our id")?;
        if exchange.checked.as_ref() != Some(&self.reply) {
            exchange.expect.check(FIRST_ID + place, &self.reply)?;
            exchange.checked = Some(self.reply.clone());
        }
        Ok(())
    }
}

fn place_of(reply: &[u8]) -> Option<usize> {
    let id = serde_json::from_slice::<Value>(reply).ok()?["id"].as_u64()?;
    usize::try_from(id).ok()?.checked_sub(FIRST_ID)
}
