//! The forms that the user is asked to fill in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Name {
    pub(crate) name: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Color {
    pub(crate) color: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Topic {
    pub(crate) context: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Approval {
    pub(crate) ok: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Account {
    /// The name to sign in with.
    username: String,
    /// Where to send mail.
    email: String,
}

/// A default for each kind of field.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Profile {
    name: String,
    age: u32,
    score: f64,
    status: Status,
    verified: bool,
}

impl Default for Profile {
    fn default() -> Self {
        Self { name: "John Doe".into(), age: 30, score: 95.5, status: Status::Active, verified: true }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Status {
    Active,
    Inactive,
    Pending,
}

/// Each way to offer a choice.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Choices {
    untitled_single: Untitled,
    titled_single: Titled,
    legacy_enum: Legacy,
    untitled_multi: Vec<Untitled>,
    titled_multi: Vec<Titled>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Untitled {
    Option1,
    Option2,
    Option3,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Titled {
    #[schemars(title = "First")]
    Value1,
    #[schemars(title = "Second")]
    Value2,
    #[schemars(title = "Third")]
    Value3,
}

// Inlay writes `enumNames` by itself only for clients too old for titles. The suite wants both in one form.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(extend("enumNames" = ["One", "Two", "Three"]))]
enum Legacy {
    Opt1,
    Opt2,
    Opt3,
}
