//! The three kinds of item.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Tool,
    Resource,
    Prompt,
}

impl Kind {
    pub(crate) const ALL: [Self; 3] = [Self::Tool, Self::Resource, Self::Prompt];

    /// As capabilities and methods have it.
    pub(crate) fn plural(self) -> &'static str {
        ["tools", "resources", "prompts"][self as usize]
    }

    pub(crate) fn list_changed(self) -> String {
        format!("notifications/{}/list_changed", self.plural())
    }

    pub(crate) fn singular(self) -> &'static str {
        self.plural().trim_end_matches('s')
    }
}
