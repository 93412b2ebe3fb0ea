//! URI templates: the part of RFC 6570 that can be matched without ambiguity, in linear time.

mod index;

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

pub(crate) use index::TemplateIndex;

use crate::json::{Entry, Json};

type Specificity = (bool, bool, usize, bool);

/// Text and variables in turn, then perhaps a query. A fixed URI is a template without variables.
#[derive(Debug)]
pub(crate) struct Template {
    /// One more than there are variables. Only the last may be empty.
    literals: Vec<String>,
    variables: Vec<String>,
    /// Which variable is a `{+path}`, and so may hold slashes.
    reserved: Option<usize>,
    query: Vec<String>,
}

impl Template {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut pieces = text.split('{');
        let literals = vec![pieces.next().unwrap_or_default().to_owned()];
        let mut template = Self { literals, variables: Vec::new(), reserved: None, query: Vec::new() };
        if !template.prefix().contains(':') || text.contains(char::is_whitespace) {
            return Err("a URI starts with a scheme, such as `docs://`, and has no spaces".to_owned());
        }
        // Clients encode such text before they send it, so it would never match.
        if !text.is_ascii() {
            return Err("text that is not ASCII must be percent-encoded".to_owned());
        }
        for piece in pieces {
            let (expression, literal) = piece.split_once('}').ok_or("a `{` is not closed")?;
            template.push(expression, literal).map_err(|problem| format!("`{{{expression}}}` {problem}"))?;
        }
        if template.literals.iter().any(|literal| literal.contains('}')) {
            return Err("a `}` is not opened".to_owned());
        }
        let names: Vec<_> = template.names().collect();
        match names.iter().enumerate().find(|(index, name)| names[..*index].contains(name)) {
            Some((_, name)) => Err(format!("the variable `{name}` is there twice")),
            None => Ok(template),
        }
    }

    fn push(&mut self, expression: &str, literal: &str) -> Result<(), &'static str> {
        let (operator, names) = expression.split_at(usize::from(expression.starts_with(['+', '?', '&'])));
        let is_name =
            |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        let in_query = matches!(operator, "?" | "&");
        if !names.split(',').all(is_name) || (!in_query && names.contains(',')) {
            return Err("is not supported: use `{name}`, `{+name}` or `{?name,other}`");
        }
        if (!self.query.is_empty() && !in_query) || (in_query && !literal.is_empty()) {
            return Err("is out of place: the query's variables come last");
        }
        if in_query {
            let opens = self.query.is_empty() && !self.literals.iter().any(|literal| literal.contains('?'));
            if (operator == "?") != opens || (operator == "&" && self.query.is_empty()) {
                return Err("is out of place: write the whole query as `{?name,other}`");
            }
            self.query.extend(names.split(',').map(str::to_owned));
            return Ok(());
        }
        if self.literals.last().is_some_and(String::is_empty) {
            return Err("needs some text between it and the variable before it");
        }
        if operator == "+" && self.reserved.replace(self.variables.len()).is_some() {
            return Err("is ambiguous: only one variable may hold slashes");
        }
        self.variables.push(names.to_owned());
        self.literals.push(literal.to_owned());
        Ok(())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().chain(&self.query).map(String::as_str)
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.names().next().is_none()
    }

    fn prefix(&self) -> &str {
        &self.literals[0]
    }

    /// Of two templates with one prefix, the greater is tried first.
    fn specificity(&self) -> Specificity {
        let text = self.literals.iter().map(String::len).sum();
        (self.is_fixed(), self.variables.is_empty(), text, self.reserved.is_none())
    }

    /// The variables' decoded values, if `uri` fits. They are checked later, as any arguments are.
    pub(crate) fn matches<'u>(&self, uri: &'u str) -> Option<Json<'u>> {
        let (path, query) = uri.split_once('?').filter(|_| !self.query.is_empty()).unwrap_or((uri, ""));
        let values = self.split(path.strip_prefix(self.prefix())?)?;
        let mut entries = Vec::with_capacity(values.len());
        for (name, value) in self.variables.iter().zip(values) {
            entries.push((name.clone().into(), Json::Text(percent_decode_str(value).decode_utf8().ok()?)));
        }
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            entries.push(query_entry(pair)?);
        }
        Some(Json::Object(entries))
    }

    /// Variables before the reserved one are cut from the left and those after it from the right, each as short
    /// as it can be. That leaves the most for the rest, so nothing needs a second try.
    fn split<'u>(&self, rest: &'u str) -> Option<Vec<&'u str>> {
        let Some(last) = self.variables.len().checked_sub(1) else { return rest.is_empty().then(Vec::new) };
        let mut rest = rest.strip_suffix(self.literals[last + 1].as_str())?;
        let middle = self.reserved.unwrap_or(last);
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for literal in &self.literals[1..=middle] {
            let first = rest.chars().next()?.len_utf8();
            let (value, after) = rest.split_at(first + rest[first..].find(literal.as_str())?);
            left.push(value);
            rest = &after[literal.len()..];
        }
        for literal in self.literals[middle + 1..=last].iter().rev() {
            let (final_char, _) = rest.char_indices().next_back()?;
            let (before, value) = rest.split_at(rest[..final_char].rfind(literal.as_str())?);
            right.push(&value[literal.len()..]);
            rest = before;
        }
        left.push(rest);
        left.extend(right.into_iter().rev());
        let fits = |(index, value): (usize, &&str)| {
            !value.is_empty() && (self.reserved == Some(index) || !value.contains(['/', '?', '#']))
        };
        left.iter().enumerate().all(fits).then_some(left)
    }
}

/// Clients that build a query as a form write a space as `+`. All of them encode a real `+`.
fn query_entry(pair: &str) -> Option<Entry<'static>> {
    let decode =
        |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8().map(Cow::into_owned).ok();
    let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
    Some((decode(name)?.into(), Json::Text(decode(value)?.into())))
}
