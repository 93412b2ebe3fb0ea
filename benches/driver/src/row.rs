//! A row of the results: what is asked, of which servers, and what the answers must be.

use crate::{expect::Expect, request::Request};

/// Every peer, by its folder in `servers/`.
pub const PEERS: &[&str] = &["rmcp", "tower-mcp", "turbomcp", "pmcp", "rust-mcp-sdk"];

/// One server, how it is started, and the requests that it gets in turn.
#[derive(Clone)]
pub struct Contender {
    pub server: &'static str,
    pub options: Vec<String>,
    pub script: Vec<(Request, Expect)>,
}

impl Contender {
    pub fn has(&self, option: &str) -> bool {
        self.options.iter().any(|given| given == option)
    }

    /// Adds options, which spaces separate.
    pub fn add(&mut self, options: &str) {
        self.options.extend(options.split_whitespace().map(str::to_owned));
    }
}

/// What Inlay is held against, besides its peers.
#[derive(Clone)]
pub enum Baseline {
    None,
    /// A bare handler, which gets Inlay's request and returns Inlay's reply.
    Floor(Contender),
    /// Inlay, without the feature that the row is about.
    Plain(Contender),
}

#[derive(Clone)]
pub struct Row {
    pub name: String,
    pub inlay: Contender,
    pub baseline: Baseline,
    pub peers: Vec<Contender>,
    /// Requests in flight.
    pub lanes: usize,
    pub cores: usize,
    /// The fastest peer should take at least this many times Inlay's time.
    pub lead: f64,
    /// Inlay should take at most this many times the baseline's.
    pub overhead: Option<f64>,
}

/// The rows of one table.
pub struct Group {
    pub name: &'static str,
    pub rows: Vec<Row>,
}

impl Row {
    /// The same request to the floor, Inlay and every peer, over HTTP.
    pub fn new(name: &str, request: Request, expect: Expect) -> Self {
        let contender = |server| Contender {
            server,
            options: Vec::new(),
            script: vec![(request.clone(), expect.clone())],
        };
        Self {
            name: name.to_owned(),
            inlay: contender("inlay"),
            baseline: Baseline::Floor(contender("floor")),
            peers: PEERS.iter().copied().map(contender).collect(),
            lanes: 32,
            cores: 1,
            lead: 2.0,
            overhead: None,
        }
    }

    pub fn contenders(&mut self) -> impl Iterator<Item = &mut Contender> {
        let baseline = match &mut self.baseline {
            Baseline::Floor(contender) | Baseline::Plain(contender) => Some(contender),
            Baseline::None => None,
        };
        [&mut self.inlay].into_iter().chain(baseline).chain(&mut self.peers)
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub fn lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    pub fn lead(self, lead: f64) -> Self {
        Self { lead, ..self }
    }

    pub fn overhead(self, overhead: f64) -> Self {
        Self { overhead: Some(overhead), ..self }
    }

    /// Gives every server these options.
    pub fn with(mut self, options: &str) -> Self {
        self.contenders().for_each(|contender| contender.add(options));
        self
    }

    /// Changes every server's requests.
    pub fn requests(mut self, change: impl Fn(&mut Request)) -> Self {
        self.contenders().flat_map(|it| &mut it.script).for_each(|(request, _)| change(request));
        self
    }

    /// Gives Inlay alone these options and this script. The peers keep the easier job that they had.
    pub fn inlay(mut self, options: &str, script: impl IntoIterator<Item = (Request, Expect)>) -> Self {
        self.inlay.add(options);
        self.inlay.script = script.into_iter().collect();
        self
    }

    /// Holds Inlay against itself as the row has it so far, and against no peer.
    pub fn against_itself(self) -> Self {
        Self { baseline: Baseline::Plain(self.inlay.clone()), peers: Vec::new(), ..self }
    }

    pub fn older(self) -> Self {
        self.requests(|request| request.older = true).without("rust-mcp-sdk")
    }

    /// Leaves a peer out of the row.
    pub fn without(mut self, peer: &str) -> Self {
        self.peers.retain(|it| it.server != peer);
        self
    }

    pub fn stdio(self) -> Self {
        Self { baseline: Baseline::None, ..self }.with("stdio")
    }
}
