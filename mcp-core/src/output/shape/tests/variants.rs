//! A mixin on an enum, and the structs that its variants hold.

use super::*;

#[derive(Serialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
enum Adjacent {
    Edited(Article),
    Counted(u8),
    Closed,
}

fn adjacents() -> [Adjacent; 5] {
    let edited = || Adjacent::Edited(article());
    [edited(), Adjacent::Counted(1), Adjacent::Closed, edited(), edited()]
}

fn shaped_adjacents() -> Value {
    let edited = json!({ "t": "Edited", "c": { "id": 1, "title": "News" } });
    json!([edited, { "t": "Counted", "c": 1 }, { "t": "Closed" }, edited, edited])
}

/// The mixin that a type would get if it had no `JsonSchema`.
fn without_schema<T>(mixin: Mixin<T>) -> Site {
    Site::with(vec![Draft { schema: None, ..mixin.into_draft() }])
}

#[test]
fn an_adjacently_tagged_enum_covers_its_content() {
    let mixin = Mixin::<Adjacent>::new;
    for site in [
        site(mixin().fields(["internal_notes"]).hide("internal_notes")),
        site(mixin().hide("internal_notes")),
        site(mixin().only(["t", "c", "id", "title"])),
        without_schema(mixin().hide("internal_notes")),
        without_schema(mixin().fields(["t", "c", "id", "title", "internal_notes"]).hide("internal_notes")),
    ] {
        assert_eq!(site.checked(&adjacents()), shaped_adjacents());
        assert_eq!(site.checked(&adjacents().map(Untagged::Item)), shaped_adjacents());
        let hidden = site.checked(&(adjacents().map(flat), adjacents().map(Tagged::Item))).to_string();
        assert!(hidden.contains("News") && !hidden.contains(SECRET), "{hidden}");
        assert_eq!(site.checked(&article())["internal_notes"], SECRET);
    }
}

#[test]
fn the_content_of_an_enum_without_a_schema_is_held_to_the_mixin() {
    let listed = ["t", "c", "id", "title"];
    let only = without_schema(Mixin::<Adjacent>::new().fields(listed).only(listed));
    assert_eq!(only.json(&adjacents()), shaped_adjacents());
    let misspelt = without_schema(Mixin::<Adjacent>::new().hide("internal_note"));
    assert!(matches!(misspelt.text(&adjacents()), Err(WriteError::Failed(_))));
}

#[test]
fn content_is_covered_whatever_it_is() {
    #[derive(Serialize, JsonSchema)]
    #[serde(tag = "kind", content = "data")]
    enum Outer {
        Nested(Adjacent),
        Untyped(Value),
    }
    let values = [Outer::Nested(Adjacent::Edited(article())), Outer::Untyped(json!({ "any": SECRET }))];
    let shaped = site(Mixin::<Outer>::new().only(["kind", "data", "t", "c", "id"])).checked(&values);
    assert_eq!(shaped[0]["data"], json!({ "t": "Edited", "c": { "id": 1 } }));
    assert_eq!(shaped[1]["data"], json!({}));
}

#[test]
fn another_struct_under_the_content_key_is_spared() {
    #[derive(Serialize, JsonSchema)]
    struct Other {
        c: Ticket,
    }
    let other = flat(Other { c: TICKET });
    assert_eq!(site(Mixin::<Adjacent>::new().hide("internal_notes")).checked(&other), json!(other));
}

#[test]
fn a_flattened_enum_without_a_schema_covers_what_its_variant_holds() {
    #[derive(Serialize)]
    #[serde(rename_all = "lowercase")]
    enum Event {
        Edited(Article),
    }
    let events = Mixin::<Event>::new;
    for mixin in [
        events().hide("internal_notes"),
        events().fields(["id", "title", "internal_notes"]).only(["id", "title"]),
    ] {
        let shaped = site(mixin).json(&flat(Event::Edited(article())));
        assert_eq!(shaped, json!({ "score": 9, "edited": { "id": 1, "title": "News" } }));
    }
}

#[test]
fn a_key_that_could_be_a_variant_is_transformed_once() {
    #[derive(Serialize)]
    struct Counter {
        count: u8,
    }
    let site = site(Mixin::<Counter>::new().transform("count", |count: u8| count + 1));
    assert_eq!(site.json(&flat(Counter { count: 1 })), json!({ "score": 9, "count": 2 }));
}

#[test]
fn a_variant_with_the_name_of_a_guarded_type_is_not_held_to_its_fields() {
    #[derive(Serialize)]
    struct User {
        password: &'static str,
    }
    #[derive(Serialize)]
    #[serde(tag = "t", content = "c")]
    enum Actor {
        User { uid: u8 },
    }
    let shaped = site(Mixin::<User>::new().hide("password"))
        .json(&(Actor::User { uid: 7 }, User { password: SECRET }));
    assert_eq!(shaped, json!([{ "t": "User", "c": { "uid": 7 } }, {}]));
}
