//! A type without a schema, whose mixin names a field that it may not have.

use std::collections::BTreeMap;

use super::*;

#[derive(Serialize)]
struct Record {
    id: u8,
    #[serde(rename = "remarks", skip_serializing_if = "Option::is_none")]
    notes: Option<&'static str>,
}

const RECORD: Record = Record { id: 1, notes: Some(SECRET) };

#[track_caller]
fn assert_fails<T>(mixin: Mixin<T>, value: &impl Serialize) {
    let outcome = site(mixin).text(value);
    assert!(matches!(&outcome, Err(WriteError::Failed(why)) if why.contains("`.fields(")), "{outcome:?}");
}

#[test]
fn a_wrong_name_fails_every_call() {
    let records = Mixin::<Record>::new;
    for mixin in [
        records().hide("remakrs"),
        records().hide_unless("notes", "editor"),
        records().transform("notes", |_: String| 0),
        records().fields(["id", "notes"]).hide("notes"),
    ] {
        assert_fails(mixin.clone(), &RECORD);
        assert_fails(mixin.clone(), &Tagged::Item(RECORD));
        assert_fails(mixin, &Untagged::Item(RECORD));
    }
}

#[test]
fn a_skipped_field_is_not_missed() {
    #[derive(Serialize)]
    enum Buffered {
        Held { record: Record },
    }
    let site = site(Mixin::<Record>::new().hide("remarks"));
    let bare = || Record { id: 1, notes: None };
    assert_eq!(site.json(&[bare(), RECORD, bare(), RECORD]), json!(vec![json!({ "id": 1 }); 4]));
    assert!(
        site.text(&(Tagged::Item(bare()), flat(bare()), flat(Buffered::Held { record: bare() }))).is_ok()
    );
}

#[test]
fn each_mixin_on_a_value_is_checked() {
    #[derive(Serialize)]
    struct Public(Record);
    let drafts = vec![
        Mixin::<Public>::new().hide("id").into_draft(),
        Mixin::<Record>::new().hide("notes").into_draft(),
    ];
    assert!(matches!(Site::with(drafts).text(&Public(RECORD)), Err(WriteError::Failed(_))));
}

#[test]
fn an_enum_lists_its_fields_to_tell_a_wrong_name_from_another_variant() {
    #[derive(Clone, Serialize)]
    enum Event {
        Opened {
            at: u8,
        },
        Noted {
            at: u8,
            #[serde(rename = "remarks")]
            notes: &'static str,
        },
    }
    let mut events = vec![Event::Opened { at: 1 }; 3];
    events.push(Event::Noted { at: 2, notes: SECRET });
    assert_fails(Mixin::<Event>::new().hide("notes"), &events);
    assert_fails(Mixin::<Event>::new().fields(["at", "notes"]).hide("notes"), &events);

    let shaped = site(Mixin::<Event>::new().fields(["at", "remarks"]).hide("remarks")).json(&events);
    assert_eq!(
        (&shaped[2], &shaped[3]),
        (&json!({ "Opened": { "at": 1 } }), &json!({ "Noted": { "at": 2 } }))
    );
}

#[test]
fn a_type_that_flattens_lists_its_fields_if_it_skips_one() {
    #[derive(Serialize)]
    struct Page {
        #[serde(flatten)]
        record: Record,
        #[serde(flatten)]
        labels: BTreeMap<&'static str, u8>,
    }
    let page = |notes| Page { record: Record { id: 1, notes }, labels: BTreeMap::from([("any", 2)]) };
    let (pages, shaped) = (Mixin::<Page>::new, json!({ "id": 1, "any": 2 }));
    assert_fails(pages().hide("notes"), &page(Some(SECRET)));
    assert_eq!(site(pages().hide("remarks")).json(&page(Some(SECRET))), shaped);
    assert_eq!(site(pages().fields(["id", "remarks"]).hide("remarks")).json(&page(None)), shaped);
}

#[test]
fn a_list_has_no_fields_to_guard() {
    #[derive(Serialize)]
    struct Records(Vec<Record>);
    #[derive(Serialize)]
    struct Pair(Record, u8);
    assert_fails(Mixin::<Records>::new().hide("remarks"), &Records(vec![RECORD]));
    assert_fails(Mixin::<Pair>::new().hide("remarks"), &Pair(RECORD, 1));
}
