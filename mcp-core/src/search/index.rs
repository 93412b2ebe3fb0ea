//! Ranks tools for a query, with BM25.
//!
//! How rare a term is counts only among the tools that the caller can see, and lengths are measured against a
//! constant and not an average. So a hidden tool has no effect on anyone else's results or their order.

use std::collections::HashMap;
use std::sync::Arc;

use super::terms::{terms, usual_verb};
use crate::gate::{Gate, Gated};
use crate::method::Tool;

/// The weight of a term in a tool's name, against 1 in its description.
const IN_NAME: f32 = 3.0;
const IN_ARGUMENT: f32 = 0.5;
const USUAL_LENGTH: f32 = 24.0;

pub(crate) struct SearchIndex {
    tools: Vec<Arc<Tool>>,
    /// Each distinct gate, with the number of tools behind it. There are usually few.
    gates: Vec<(Gate, usize)>,
    postings: HashMap<String, Vec<Posting>>,
}

struct Posting {
    tool: u32,
    gate: u32,
    weight: f32,
}

/// A text's terms. A common verb also stands, at half the weight, for those that mean the same.
fn weighted(text: &str, weight: f32) -> impl Iterator<Item = (String, f32)> {
    terms(text).flat_map(move |term| {
        let verb = usual_verb(&term).map(|verb| (verb.to_owned(), weight / 2.0));
        verb.into_iter().chain([(term, weight)])
    })
}

impl SearchIndex {
    pub(crate) fn new(all: &[Arc<Tool>]) -> Self {
        let tools = all.iter().filter(|tool| tool.placement.is_hosts());
        let mut index = Self { tools: tools.cloned().collect(), gates: Vec::new(), postings: HashMap::new() };
        let mut gate_numbers = HashMap::new();
        for (number, tool) in (0..).zip(&index.tools) {
            let gate = *gate_numbers.entry(tool.gate()).or_insert_with(|| {
                index.gates.push((tool.gate().clone(), 0));
                index.gates.len() - 1
            });
            index.gates[gate].1 += 1;

            let prose = [&tool.about.title, &tool.about.description].into_iter().flatten();
            let found = weighted(&tool.method.name, IN_NAME)
                .chain(prose.flat_map(|text| weighted(text, 1.0)))
                .chain(tool.method.signature.names.iter().flat_map(|name| weighted(name, IN_ARGUMENT)));
            let (mut frequencies, mut length) = (HashMap::<String, f32>::new(), 0.0);
            for (term, weight) in found {
                *frequencies.entry(term).or_default() += weight;
                length += weight;
            }
            let damping = 1.2 * (0.25 + 0.75 * length / USUAL_LENGTH);
            for (term, frequency) in frequencies {
                let posting =
                    Posting { tool: number, gate: gate as u32, weight: frequency / (frequency + damping) };
                index.postings.entry(term).or_default().push(posting);
            }
        }
        index
    }

    /// The best `limit` matches among the tools whose gate `admits`. Equals keep their order in the catalog.
    pub(crate) fn search(
        &self,
        query: &str,
        limit: usize,
        admits: impl Fn(&Gate) -> bool,
    ) -> Vec<&Arc<Tool>> {
        let open: Vec<bool> = self.gates.iter().map(|(gate, _)| admits(gate)).collect();
        let visible: usize =
            self.gates.iter().zip(&open).filter(|(_, open)| **open).map(|((_, count), _)| count).sum();
        let mut query: Vec<_> = weighted(query, 1.0).collect();
        query.sort_by(|(a, _), (b, _)| a.cmp(b));
        query.dedup_by(|(a, _), (b, _)| a == b);

        let mut scores = vec![0.0f32; self.tools.len()];
        for (term, weight) in query {
            let postings =
                self.postings.get(&term).into_iter().flatten().filter(|posting| open[posting.gate as usize]);
            let count = postings.clone().count() as f32;
            let rarity = weight * (1.0 + (visible as f32 - count + 0.5) / (count + 0.5)).ln();
            postings.for_each(|posting| scores[posting.tool as usize] += rarity * posting.weight);
        }

        let (mut best, mut floor) = (Vec::<(f32, &Arc<Tool>)>::with_capacity(limit + 1), 0.0);
        for (score, tool) in scores.into_iter().zip(&self.tools) {
            if score > floor {
                best.insert(best.partition_point(|(better, _)| *better >= score), (score, tool));
                best.truncate(limit);
                floor = best.last().filter(|_| best.len() == limit).map_or(0.0, |(worst, _)| *worst);
            }
        }
        best.into_iter().map(|(_, tool)| tool).collect()
    }
}
