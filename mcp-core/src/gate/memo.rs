//! Remembers whole lists of tools, since callers who pass the same gates get the same bytes.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use super::{Gate, Gated};
use crate::method::Tool;
use crate::{CallerContext, Revision};

/// Most services have a few kinds of caller. Any past this many get a list that is made afresh.
const LISTS: usize = 16;

/// Which gates a caller passes, a bit each, and the revision that they speak.
type Audience = (u128, Revision);

pub(super) struct ListMemo {
    gates: Vec<Gate>,
    lists: [OnceLock<(Audience, String)>; LISTS],
}

impl ListMemo {
    pub(super) fn new(tools: &[Arc<Tool>]) -> Self {
        let gates: HashSet<_> = tools.iter().map(|tool| tool.gate()).collect();
        Self { gates: gates.into_iter().cloned().collect(), lists: Default::default() }
    }

    pub(super) fn get(
        &self,
        caller: &CallerContext,
        revision: Revision,
        join: impl Fn() -> String,
    ) -> Option<&str> {
        if self.gates.len() > u128::BITS as usize {
            return None;
        }
        let passed = self.gates.iter().fold(0, |passed, gate| passed << 1 | u128::from(gate.admits(caller)));
        let mut lists = self.lists.iter().map(|list| list.get_or_init(|| ((passed, revision), join())));
        lists.find(|(audience, _)| *audience == (passed, revision)).map(|(_, list)| list.as_str())
    }
}
