//! What is wrong with an argument, and where.

use std::fmt::{self, Display};

use crate::json::{Json, clip};

/// Boxed, so that the `Result` of each check stays one word wide.
#[derive(Debug)]
pub(crate) struct Fault(Box<Located>);

#[derive(Debug)]
struct Located {
    /// Such as `.lines[2].sku`. It grows leftwards as the fault travels up.
    path: String,
    problem: String,
}

impl Fault {
    #[cold]
    pub(crate) fn new(problem: impl Display) -> Self {
        Self(Box::new(Located { path: String::new(), problem: problem.to_string() }))
    }

    #[cold]
    pub(super) fn expected(expected: impl Display, got: &Json<'_>) -> Self {
        let got = match got {
            Json::List(_) => "an array".to_owned(),
            Json::Object(_) => "an object".to_owned(),
            Json::Text(text) => Json::Text(clip(text)).to_string(),
            scalar => clip(&scalar.to_string()).into_owned(),
        };
        Self::new(format_args!("expected {expected}, got {got}"))
    }

    #[cold]
    pub(super) fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str> + Clone) -> Self {
        let names = known.clone().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
        let problem = match nearest(key, known) {
            Some(name) => format!("unknown name. Did you mean `{name}`? The names are {names}"),
            None if names.is_empty() => "unknown name. None is expected here".to_owned(),
            None => format!("unknown name. The names are {names}"),
        };
        Self::new(problem).under_key(key)
    }

    #[cold]
    pub(super) fn under_key(mut self, key: &str) -> Self {
        self.0.path = format!(".{}{}", clip(key).escape_debug(), self.0.path);
        self
    }

    #[cold]
    pub(super) fn under_index(mut self, index: usize) -> Self {
        self.0.path = format!("[{index}]{}", self.0.path);
        self
    }
}

fn nearest<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let key = clip(key).to_lowercase();
    let scored = known.map(|name| (strsim::jaro_winkler(&key, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score >= 0.7).max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, name)| name)
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Located { path, problem } = &*self.0;
        match path.strip_prefix('.').unwrap_or(path) {
            "" => write!(f, "Invalid arguments: {problem}."),
            path => write!(f, "Invalid argument `{path}`: {problem}."),
        }
    }
}

impl std::error::Error for Fault {}

impl serde::de::Error for Fault {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(clip(&problem.to_string()))
    }
}
