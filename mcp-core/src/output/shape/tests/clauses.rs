//! What each method of `Mixin` does, and what it refuses.

use std::collections::HashMap;

use super::*;

fn articles() -> Mixin<Article> {
    Mixin::new()
}

#[test]
fn a_role_sees_its_field_and_the_schema_shows_it_to_nobody() {
    let mut site =
        site(articles().hide_unless("internal_notes", "editor").hide_unless("internal_notes", "admin"));
    for (role, shown) in [("reader", false), ("editor", true), ("admin", true)] {
        site.caller = CallerContext::authenticated("someone").with_roles([role]);
        assert_eq!(
            site.checked(&(article(), flat(article()))).to_string().matches(SECRET).count(),
            2 * shown as usize
        );
    }
    assert!(!site.schema::<(Article, Flat<Article>)>().to_string().contains("internal_notes"));
}

#[test]
fn only_keeps_the_listed_fields_and_those_of_the_host() {
    let site = site(articles().only(["id"]));
    assert_eq!(site.checked(&article()), json!({ "id": 1 }));
    assert_eq!(site.checked(&flat(article())), json!({ "score": 9, "id": 1 }));
    assert_eq!(site.checked(&Tagged::Item(article())), json!({ "kind": "Item", "id": 1 }));
    assert_eq!(
        site.json(&json!([article(), { "title": "Other" }])),
        json!([{ "id": 1 }, { "title": "Other" }])
    );
    assert_eq!(site.schema::<Article>()["properties"].as_object().unwrap().len(), 1);
}

#[test]
fn only_covers_the_entries_of_a_flattened_map() {
    #[derive(Serialize, JsonSchema)]
    struct Record {
        score: u8,
        #[serde(flatten)]
        labels: HashMap<&'static str, &'static str>,
    }
    #[derive(Serialize, JsonSchema)]
    struct Page {
        url: &'static str,
        #[serde(flatten)]
        record: Record,
    }
    let record = || Record { score: 9, labels: HashMap::from([("any", SECRET)]) };
    let site = site(Mixin::<Record>::new().only(["score"]));
    assert_eq!(site.checked(&Page { url: "/", record: record() }), json!({ "url": "/", "score": 9 }));
    assert_eq!(site.json(&json!(record())), json!({ "score": 9 }));
}

#[test]
fn rename_follows_the_type_and_spares_other_json() {
    let site = site(articles().rename("title", "headline"));
    assert_eq!(site.checked(&article())["headline"], "News");
    assert_eq!(site.checked(&flat(article()))["headline"], "News");
    assert_eq!(site.json(&json!(article()))["headline"], "News");
    assert_eq!(site.json(&json!({ "title": "Other" })), json!({ "title": "Other" }));
    assert_eq!(site.schema::<Article>()["required"], json!(["id", "headline", "internal_notes"]));
}

#[test]
fn a_transform_changes_the_value_and_its_schema() {
    let site = site(articles().transform("internal_notes", |notes: String| notes.len()));
    for shaped in [site.checked(&article()), site.checked(&flat(article())), site.json(&json!(article()))] {
        assert_eq!(shaped["internal_notes"], SECRET.len());
    }
    assert_eq!(site.schema::<Article>()["properties"]["internal_notes"]["type"], "integer");
}

#[test]
fn a_transform_that_does_not_fit_never_lets_the_value_out() {
    let site = site(articles().transform("internal_notes", |count: u8| count));
    assert!(matches!(site.text(&article()), Err(WriteError::Failed(why)) if why.contains("internal_notes")));
    assert_eq!(site.json(&json!({ "internal_notes": SECRET })), json!({}));
    assert_eq!(site.json(&json!({ "internal_notes": null })), json!({ "internal_notes": null }));
}

#[test]
fn what_a_transform_returns_is_shaped() {
    let lookup = Mixin::<Ticket>::new().transform("id", |_: u32| article());
    let site = Site::with(vec![lookup.into_draft(), articles().hide("internal_notes").into_draft()]);
    assert_eq!(site.checked(&TICKET)["id"], json!({ "id": 1, "title": "News" }));
    assert_eq!(site.schema::<Ticket>()["properties"]["id"]["properties"].get("internal_notes"), None);
}

#[test]
fn a_transform_may_return_its_own_type() {
    #[derive(Serialize, JsonSchema)]
    struct Folder {
        parent: Option<u8>,
    }
    let site =
        site(Mixin::<Folder>::new().transform("parent", |id: u8| Folder { parent: id.checked_sub(1) }));
    assert_eq!(
        site.checked(&Folder { parent: Some(1) }),
        json!({ "parent": { "parent": { "parent": null } } })
    );
}

#[test]
fn mixins_on_one_type_add_up() {
    let drafts = [articles().only(["id", "title"]), articles().only(["title", "internal_notes"])];
    assert_eq!(
        Site::with(drafts.map(Mixin::into_draft).into()).checked(&article()),
        json!({ "title": "News" })
    );
}

#[test]
fn a_hidden_field_is_never_read_so_it_can_break_a_cycle() {
    #[derive(Serialize)]
    struct Page {
        parent: Endless,
    }
    struct Endless;
    impl Serialize for Endless {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Page { parent: Endless }.serialize(serializer)
        }
    }
    assert_eq!(Site::default().text(&Endless), Err(WriteError::TooDeep));
    assert_eq!(site(Mixin::<Page>::new().hide("parent")).json(&flat(Endless)), json!({ "score": 9 }));
}

#[test]
fn a_schema_keeps_no_trace_of_a_hidden_field() {
    #[derive(Serialize, JsonSchema)]
    struct Audit {
        earlier: Vec<Audit>,
    }
    #[derive(Serialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    #[schemars(example = Thread { replies: Vec::new(), audit: None })]
    struct Thread {
        replies: Vec<Thread>,
        audit: Option<Audit>,
    }
    let site = site(Mixin::<Thread>::new().hide("audit"));
    let thread = Thread { replies: vec![Thread { replies: Vec::new(), audit: None }], audit: None };
    assert_eq!(site.checked(&thread), json!({ "replies": [{ "replies": [] }] }));
    assert!(!site.schema::<Thread>().to_string().to_lowercase().contains("audit"));
}

#[test]
fn mistakes_are_refused_with_their_cause() {
    #[derive(Serialize)]
    struct Foreign;
    for (refusal, words) in [
        (
            refusal(articles().hide("notes")),
            "`notes`, but the type's fields in JSON are [email, id, internal_notes, title]",
        ),
        (refusal(articles().only(["id", "titel"])), "`titel`"),
        (refusal(articles().rename("title", "id")), "renames `title` to `id`"),
        (refusal(Mixin::<Foreign>::new().only(["id"])), "list them with `.fields("),
        (refusal(Mixin::<Foreign>::new().omit()), "list them with `.fields("),
        (refusal(Mixin::<Foreign>::new().hide("b").fields(["a"])), "`b`"),
        (refusal(Mixin::<Vec<Article>>::new().hide("id")), "not about a struct or enum"),
    ] {
        assert!(refusal.contains(words), "{refusal}");
    }
}
