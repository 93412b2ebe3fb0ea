//! Types of each kind that serde can derive.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroI8;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Not yet public.
    Draft,
    InReview,
    /// On the site.
    Live,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Line {
    #[schemars(regex(pattern = "^[A-Z]+$"), length(max = 4))]
    pub sku: String,
    #[schemars(range(min = 1, max = 99))]
    pub quantity: u8,
    pub gift: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub enum External {
    Nothing,
    Count(u16),
    Pair(i8, bool),
    Named { label: String },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Internal {
    Point,
    Circle { radius: f64 },
    Square { side: u8, stage: Option<Stage> },
    Line(Line),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", content = "with", rename_all = "lowercase")]
pub enum Adjacent {
    Stop,
    Wait(u8),
    Move { x: i16 },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Untagged {
    Id(u16),
    Slug(String),
    Many(Vec<u8>),
    Range { from: u8, to: u8 },
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    pub size: u8,
    #[serde(default)]
    pub children: Vec<Tree>,
    pub next: Option<Box<Tree>>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Is(Stage),
    Not(Box<Filter>),
    All(Vec<Filter>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Flat {
    pub id: u8,
    #[serde(flatten)]
    pub shape: Internal,
    #[serde(flatten)]
    pub step: Adjacent,
}

/// Has one of everything.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Everything {
    #[schemars(length(max = 2))]
    pub lines: Vec<Line>,
    pub external: Option<External>,
    pub internal: Option<Internal>,
    pub adjacent: Option<Adjacent>,
    pub untagged: Option<Untagged>,
    pub tree: Option<Tree>,
    pub filter: Option<Filter>,
    pub flat: Option<Flat>,
    pub stages: Option<BTreeSet<Stage>>,
    pub scores: Option<BTreeMap<String, i8>>,
    pub tuple: Option<(u8, char, Stage)>,
    pub offset: Option<NonZeroI8>,
}
