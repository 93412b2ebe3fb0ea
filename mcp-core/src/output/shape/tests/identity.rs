//! Which objects are taken for a mixin's type: no leak, and no stripping of others.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::Serializer;
use serde_json::value::RawValue;

use super::*;

fn hiding() -> Site {
    site(Mixin::<Article>::new().hide("internal_notes"))
}

#[track_caller]
fn assert_hidden<T: Serialize + JsonSchema>(site: &Site, value: &T) {
    let shaped = site.checked(value).to_string();
    assert!(shaped.contains("News") && !shaped.contains(SECRET), "{shaped}");
    let schema = site.schema::<T>().to_string();
    assert!(!schema.contains("internal"), "{schema}");
}

#[track_caller]
fn assert_untouched<T: Serialize + JsonSchema>(site: &Site, value: &T) {
    assert_eq!(site.checked(value), json!(value));
    assert_eq!(site.schema::<T>()["properties"], Site::default().schema::<T>()["properties"]);
}

#[test]
fn the_type_is_found_behind_pointers_and_serde_attributes() {
    let site = hiding();
    assert_hidden(&site, &Arc::new(Mutex::new(flat(Some(article())))));
    assert_hidden(&site, &std::cmp::Reverse(flat(article())));
    assert_hidden(&site, &Tagged::Item(Box::new(article())));
    assert_hidden(&site, &Untagged::Item(flat(Tagged::Item(article()))));
    assert_hidden(&super::site(Mixin::<Arc<Article>>::new().hide("internal_notes")), &[&article()]);
}

#[test]
fn other_types_keep_their_field() {
    let site = hiding();
    assert_untouched(&site, &TICKET);
    assert_untouched(&site, &flat(TICKET));
    assert_untouched(&site, &Tagged::Item(TICKET));
    assert_untouched(&site, &Untagged::Item(TICKET));
    assert_untouched(&site, &BTreeMap::from([("internal_notes", 3)]));
}

#[test]
fn later_rows_are_shaped_as_the_first_whatever_fields_they_skip() {
    let site = site(Mixin::<Article>::new().hide("email").hide("internal_notes").rename("title", "headline"));
    let row = |id| Article { id, email: (id % 3 == 2).then(|| SECRET.into()), ..article() };
    let expected: Vec<_> = (0..40).map(|id| json!([{ "id": id, "headline": "News" }, TICKET])).collect();
    assert_eq!(site.checked(&(0..40).map(|id| (row(id), TICKET)).collect::<Vec<_>>()), json!(expected));
}

#[test]
fn a_twin_with_the_same_fields_keeps_them_and_still_fits_its_schema() {
    #[derive(Serialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    struct Draft {
        id: u32,
        title: &'static str,
        internal_notes: &'static str,
    }
    let mixin =
        Mixin::<Article>::new().hide("internal_notes").rename("id", "key").transform("title", |_: String| 0);
    let draft = Draft { id: 1, title: "a", internal_notes: "b" };
    assert_eq!(site(mixin).checked(&draft), json!(draft));
}

#[test]
fn a_namesake_is_told_from_a_wrapper_by_its_keys() {
    mod other {
        #[derive(serde::Serialize, schemars::JsonSchema)]
        pub(super) struct Article {
            pub(super) internal_notes: u8,
        }
    }
    mod wrapping {
        #[derive(serde::Serialize, schemars::JsonSchema)]
        #[serde(transparent)]
        pub(super) struct Article(pub(super) super::Article);
    }
    assert_untouched(&hiding(), &other::Article { internal_notes: 1 });
    assert_untouched(&hiding(), &Tagged::Item(other::Article { internal_notes: 1 }));
    assert_hidden(&hiding(), &wrapping::Article(article()));
}

#[test]
fn renames_change_nothing() {
    #[derive(Clone, Serialize, JsonSchema)]
    #[serde(rename = "Doc", rename_all = "camelCase")]
    #[schemars(rename = "Entry")]
    struct Renamed {
        #[schemars(rename = "heading")]
        page_title: &'static str,
        path: u8,
        internal_notes: &'static str,
    }
    let site = site(Mixin::<Renamed>::new().hide("internal_notes"));
    let value = Renamed { page_title: "News", path: 0, internal_notes: SECRET };
    let shaped = site.text(&(&value, flat(&value), Tagged::Item(&value), json!(value))).unwrap();
    assert_eq!((shaped.matches("News").count(), shaped.matches(SECRET).count()), (4, 0));

    // The schema's name for a field is not the one that goes out, so this mixin would guard nothing.
    let misled = super::site(Mixin::<Renamed>::new().hide("heading"));
    assert!(matches!(misled.text(&value), Err(WriteError::Failed(why)) if why.contains("heading")));
}

#[test]
fn a_type_without_a_schema_fails_closed() {
    #[derive(Serialize)]
    #[serde(rename = "Other", rename_all = "kebab-case")]
    struct Foreign {
        internal_notes: &'static str,
    }
    let site = site(Mixin::<Foreign>::new().hide("internal_notes"));
    let value = &Foreign { internal_notes: SECRET };
    let shaped = site.text(&(value, flat(value), Tagged::Item(value), Untagged::Item(value), json!(value)));
    assert_eq!(shaped.unwrap(), r#"[{},{"score":9},{"kind":"Item"},{},{}]"#);
    assert_untouched(&site, &TICKET);
    assert_eq!(site.checked(&flat(TICKET)), json!({ "score": 9, "id": 2 }));
}

#[test]
fn a_map_that_serde_has_buffered_fails_closed_and_still_fits_its_schema() {
    #[derive(Serialize, JsonSchema)]
    struct Note {
        internal_notes: u8,
    }
    #[derive(Serialize, JsonSchema)]
    enum Event {
        Noted { note: Flat<Note> },
    }
    let event = flat(Event::Noted { note: flat(Note { internal_notes: 1 }) });
    assert_eq!(hiding().checked(&event)["Noted"], json!({ "note": { "score": 9 } }));
}

#[test]
fn a_mixin_on_an_enum_or_newtype_covers_what_it_holds() {
    #[derive(Serialize, JsonSchema)]
    enum Event {
        Published { title: &'static str, internal_notes: &'static str },
        Edited(Article),
        Closed,
    }
    #[derive(Serialize, JsonSchema)]
    struct Public(Article);

    let events = site(Mixin::<Event>::new().hide("internal_notes"));
    let published = || Event::Published { title: "News", internal_notes: SECRET };
    assert_hidden(&events, &(published(), flat(published()), Event::Edited(article()), Event::Closed));
    let public = site(Mixin::<Public>::new().hide("internal_notes"));
    assert_hidden(&public, &Public(article()));
    assert_eq!(public.checked(&article())["internal_notes"], SECRET);
}

#[test]
fn untyped_json_loses_the_key_however_it_was_edited_or_spelt() {
    let site = hiding();
    assert_eq!(site.json(&json!({ "snippet": 1, "internal_notes": SECRET })), json!({ "snippet": 1 }));
    assert_eq!(site.json(&flat(json!({ "internal_notes": SECRET }))), json!({ "score": 9 }));
    assert_eq!(site.json(&BTreeMap::from([("internal_notes", json!(SECRET))])), json!({}));

    let raw =
        RawValue::from_string(r#"{ "z": [1.50, { "internal\u005fnotes": 1 }], "a": 1e400 }"#.into()).unwrap();
    assert_eq!(site.text(&raw).unwrap(), r#"{"z":[1.50,{}],"a":1e400}"#);
    assert!(matches!(site.text(&flat(&raw)), Err(WriteError::Failed(_))));
}

#[test]
fn a_map_that_can_be_read_only_once_fails_rather_than_go_out_empty() {
    struct Once(Cell<Option<(&'static str, u8)>>);
    impl Serialize for Once {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(self.0.take())
        }
    }
    let once = || Once(Cell::new(Some(("a", 1))));
    assert_eq!(Site::default().json(&once()), json!({ "a": 1 }));
    assert!(matches!(hiding().text(&once()), Err(WriteError::Failed(_))));
}

#[test]
fn an_err_fails_even_when_flattened() {
    let failed: Result<Ticket, &str> = Err(SECRET);
    for outcome in [Site::default().text(&[&failed]), Site::default().text(&flat(&failed))] {
        assert!(matches!(outcome, Err(WriteError::Failed(why)) if !why.contains(SECRET)));
    }
}

#[test]
fn a_field_that_the_schema_leaves_out_need_not_fit_a_flattened_map() {
    #[derive(Serialize, JsonSchema)]
    struct Page {
        fee: u32,
        #[serde(flatten)]
        labels: BTreeMap<&'static str, &'static str>,
    }
    let page = Page { fee: 300, labels: BTreeMap::from([("colour", "red")]) };
    let mut site = site(Mixin::<Page>::new().hide_unless("fee", "editor"));
    site.caller = CallerContext::authenticated("user-7").with_roles(["editor"]);
    assert_eq!(site.checked(&page), json!(page));
}

#[test]
fn a_listed_field_is_hidden_where_the_schema_cannot_find_its_object() {
    #[derive(Serialize, JsonSchema)]
    #[serde(tag = "t", content = "c")]
    enum Event {
        Published { title: &'static str, internal_notes: &'static str },
    }
    #[derive(Serialize, JsonSchema)]
    struct Small {
        #[schemars(rename = "remarks")]
        internal_notes: &'static str,
    }
    let events = site(Mixin::<Event>::new().fields(["internal_notes"]).hide("internal_notes"));
    let event = Event::Published { title: "News", internal_notes: SECRET };
    assert_eq!(events.checked(&event), json!({ "t": "Published", "c": { "title": "News" } }));

    let small = site(Mixin::<Small>::new().fields(["internal_notes"]).hide("internal_notes"));
    assert_eq!(small.json(&flat(Small { internal_notes: SECRET })), json!({ "score": 9 }));
    assert_eq!(small.checked(&TICKET), json!(TICKET));
}

#[test]
fn a_flattened_enum_still_covers_what_its_variant_holds() {
    #[derive(Serialize, JsonSchema)]
    enum Event {
        Edited(Article),
        Counted(u8),
    }
    #[derive(Serialize, JsonSchema)]
    struct Entry {
        #[serde(flatten)]
        event: Event,
        ticket: Ticket,
    }
    let site = site(Mixin::<Event>::new().hide("internal_notes"));
    let entries = [Event::Edited(article()), Event::Counted(1)].map(|event| Entry { event, ticket: TICKET });
    let edited = json!({ "Edited": { "id": 1, "title": "News" }, "ticket": TICKET });
    assert_eq!(site.checked(&entries), json!([edited, { "Counted": 1, "ticket": TICKET }]));
}

#[test]
fn a_generic_type_is_found_whatever_it_flattens() {
    #[derive(Serialize, JsonSchema)]
    struct Document<T> {
        internal_notes: &'static str,
        #[serde(flatten)]
        body: T,
    }
    #[derive(Serialize, JsonSchema)]
    struct Concert {
        venue: u8,
    }
    #[derive(Serialize, JsonSchema)]
    struct Story {
        title: &'static str,
    }
    #[derive(Serialize, JsonSchema)]
    struct Holder<T> {
        internal_notes: &'static str,
        body: T,
    }
    let documents = site(Mixin::<Document<Concert>>::new().hide("internal_notes"));
    let story = Tagged::Item(Document { internal_notes: SECRET, body: Story { title: "News" } });
    assert_eq!(documents.checked(&story), json!({ "kind": "Item", "title": "News" }));
    assert_untouched(&site(Mixin::<Holder<Concert>>::new().hide("internal_notes")), &flat(TICKET));
}
