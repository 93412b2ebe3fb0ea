//! `only` and `omit` on a generic type, whose other instantiations have other fields.

use super::*;

#[derive(Serialize, JsonSchema)]
struct Document<T> {
    path: &'static str,
    owner: u8,
    #[serde(flatten)]
    body: T,
}

fn document() -> Document<Article> {
    Document { path: "/", owner: 1, body: article() }
}

#[test]
fn the_fields_of_any_flattened_argument_are_dropped() {
    let only = site(Mixin::<Document<()>>::new().fields(["title"]).only(["path", "title"]));
    let kept = json!({ "path": "/", "title": "News" });
    assert_eq!(only.checked(&Untagged::Item(document())), kept);
    assert_eq!(only.checked(&document()), kept);
    assert_eq!(only.checked(&flat(document())), kept);
    assert_eq!(only.json(&json!(document())), kept);
    assert_eq!(only.checked(&flat(article())), json!(flat(article())));

    let omit = site(Mixin::<Document<()>>::new().omit());
    assert_eq!(omit.checked(&flat(document())), json!({}));
    assert_eq!(omit.checked(&flat(TICKET)), json!(flat(TICKET)));
}

#[test]
fn without_a_schema_the_listed_fields_find_the_type() {
    #[derive(Serialize)]
    struct Body;
    let site = site(Mixin::<Document<Body>>::new().fields(["path", "owner", "venue"]).only(["path"]));
    assert_eq!(site.checked(&flat(document())), json!({ "path": "/" }));
    assert_eq!(site.checked(&flat(TICKET)), json!(flat(TICKET)));
}

#[test]
fn an_argument_that_obscures_the_types_own_fields_is_refused() {
    let documents = Mixin::<Document<Ticket>>::new;
    for mixin in [documents().only(["path"]), documents().omit()] {
        assert!(refusal(mixin).contains("`Document<()>`"));
    }
}

#[test]
fn an_argument_in_a_field_leaves_the_host_its_fields() {
    #[derive(Serialize, JsonSchema)]
    struct Page<T> {
        total: u8,
        first: T,
    }
    let site = site(Mixin::<Page<Ticket>>::new().only(["total"]));
    assert_eq!(site.checked(&flat(Page { total: 1, first: article() })), json!({ "score": 9, "total": 1 }));
}

#[test]
fn the_fields_of_any_argument_that_a_variant_holds_are_dropped() {
    #[derive(Serialize, JsonSchema)]
    enum External<T> {
        Edited(T),
    }
    #[derive(Serialize, JsonSchema)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent<T> {
        Edited(T),
    }
    let external = site(Mixin::<External<Ticket>>::new().only(["id"]));
    assert_eq!(external.checked(&flat(External::Edited(article())))["Edited"], json!({ "id": 1 }));
    let adjacent = site(Mixin::<Adjacent<Ticket>>::new().only(["t", "c", "id"]));
    assert_eq!(adjacent.checked(&flat(Adjacent::Edited(article())))["c"], json!({ "id": 1 }));
}
