//! What `std::any::type_name` says about a value.
//!
//! The compiler does not promise the format of these names. Both sides of each comparison come from the
//! same build, and a name that cannot be read matches no known type, which fails closed.

/// Standard types that serialize as whatever they hold.
const SEE_THROUGH: [&str; 10] =
    ["Arc", "Box", "Cell", "Cow", "Mutex", "Option", "Rc", "RefCell", "RwLock", "Weak"];

/// A type with its references and smart pointers taken off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Declared {
    /// Such as `site::Page`, for `&Arc<site::Page<u8>>`.
    pub(super) path: &'static str,
    arguments: &'static str,
}

impl Declared {
    pub(super) fn parse(mut name: &'static str) -> Self {
        loop {
            name = name.trim_start_matches('&').trim_start_matches("mut ");
            let (path, arguments) = split_arguments(name);
            let declared = Self { path, arguments };
            if !(declared.is_standard() && SEE_THROUGH.contains(&declared.ident())) {
                return declared;
            }
            name = arguments.trim_start_matches("'_, ");
        }
    }

    /// The last segment of the path, which is the name that serde's derive passes on unless it is renamed.
    pub(super) fn ident(self) -> &'static str {
        self.path.rsplit(':').next().unwrap_or(self.path)
    }

    fn is_standard(self) -> bool {
        matches!(self.path.split(':').next(), Some("alloc" | "core" | "std"))
    }

    /// Whether this is a struct or enum that a mixin can be about.
    pub(super) fn is_nominal(self) -> bool {
        let is_path =
            self.path.contains("::") && !self.path.starts_with(['(', '[']) && !self.path.starts_with("dyn ");
        is_path && !self.is_standard() && !self.is_json()
    }

    /// The structs and enums among its generic arguments, at any depth.
    pub(super) fn nominal_arguments(self) -> impl Iterator<Item = Self> {
        let paths = self.arguments.split(|c: char| !(c.is_alphanumeric() || "_:{}".contains(c)));
        paths.map(|path| Self { path, arguments: "" }).filter(|argument| argument.is_nominal())
    }

    /// Whether it has a generic argument that is not a lifetime.
    pub(super) fn is_generic(self) -> bool {
        self.arguments.split(", ").any(|argument| !argument.is_empty() && !argument.starts_with('\''))
    }

    /// Whether an argument is one that can be flattened and has no name in a schema.
    pub(super) fn has_anonymous_argument(self) -> bool {
        ["()", "Map<", "serde_json::"].iter().any(|sign| self.arguments.contains(sign))
    }

    /// Whether this is serde's copy of a value, which has forgotten the fields that were skipped.
    pub(super) fn is_buffered(self) -> bool {
        matches!(self.path.split(':').next(), Some("serde" | "serde_core"))
    }

    pub(super) fn is_json(self) -> bool {
        self.path.starts_with("serde_json::")
    }

    /// Whether this is a map collection, whose keys are data and not the fields of some struct.
    pub(super) fn is_collection(self) -> bool {
        let from_library = ["indexmap::", "hashbrown::"].iter().any(|library| self.path.starts_with(library));
        (self.is_standard() || from_library) && self.path.ends_with("Map")
    }

    /// Whether a collection's values can be anything, so that a struct could have been converted into it.
    pub(super) fn holds_anything(self) -> bool {
        ["Value", "dyn "].iter().any(|sign| self.arguments.contains(sign))
    }
}

/// Splits off the generic arguments that `name` ends with. Earlier ones belong to an enclosing item.
fn split_arguments(name: &'static str) -> (&'static str, &'static str) {
    let Some(open) = name.strip_suffix('>') else { return (name, "") };
    let mut depth = 1;
    for (at, bracket) in open.rmatch_indices(['<', '>']) {
        match bracket {
            "<" if depth == 1 => return (&open[..at], &open[at + 1..]),
            "<" => depth -= 1,
            _ if open[..at].ends_with('-') => {}
            _ => depth += 1,
        }
    }
    (name, "")
}

#[cfg(test)]
mod tests {
    use std::any::type_name;
    use std::borrow::Cow;
    use std::sync::{Arc, Mutex};

    use super::Declared;

    #[derive(Clone)]
    struct Page<'a, T>(std::marker::PhantomData<&'a T>);

    #[test]
    fn pointers_and_arguments_come_off() {
        for name in [
            type_name::<Page<'_, u8>>(),
            type_name::<&&mut Page<'_, fn() -> Vec<u8>>>(),
            type_name::<Option<Arc<Mutex<Box<Page<'_, ()>>>>>>(),
            type_name::<Cow<'_, Page<'_, String>>>(),
        ] {
            let declared = Declared::parse(name);
            assert_eq!(declared.path, concat!(module_path!(), "::Page"), "{name}");
            assert!(declared.is_nominal() && declared.ident() == "Page");
        }
    }

    #[test]
    fn only_structs_and_enums_are_nominal() {
        for name in
            [type_name::<Vec<Declared>>(), type_name::<[Declared]>(), type_name::<(Declared,)>(), "u8"]
        {
            assert!(!Declared::parse(name).is_nominal(), "{name}");
        }
    }
}
