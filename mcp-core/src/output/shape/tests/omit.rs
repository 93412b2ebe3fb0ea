//! Whole-type rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::*;

#[derive(Serialize, JsonSchema)]
struct Holder<T> {
    name: u8,
    field: Arc<T>,
    optional: Option<T>,
    list: Vec<T>,
    map: BTreeMap<u8, T>,
    pair: (u8, T),
    array: [T; 1],
    variant: Result<T, ()>,
    wrapped: Untagged<T>,
}

fn holder<T>(make: fn() -> T) -> Holder<T> {
    Holder {
        name: 1,
        field: Arc::new(make()),
        optional: Some(make()),
        list: vec![make(), make()],
        map: BTreeMap::from([(1, make())]),
        pair: (2, make()),
        array: [make()],
        variant: Ok(make()),
        wrapped: Untagged::Item(make()),
    }
}

fn emptied() -> Value {
    json!({ "name": 1, "list": [], "map": {}, "pair": [2, null], "array": [null], "variant": {} })
}

#[test]
fn a_struct_is_dropped_wherever_it_appears() {
    let site = site(Mixin::<Article>::new().omit());
    assert_eq!(site.checked(&holder(article)), emptied());
    assert!(matches!(site.text(&article()), Err(WriteError::Failed(_))));
    assert_eq!(site.checked(&[Tagged::Item(article())]), json!([null]));
    assert_eq!(site.checked(&flat(article())), json!({ "score": 9 }));
    assert_eq!(site.checked(&vec![Tagged::Item(article())]), json!([]));
    assert_eq!(site.json(&json!({ "id": 5, "first": article() })), json!({ "id": 5, "first": {} }));
    assert_eq!(site.checked(&flat(TICKET)), json!(flat(TICKET)));
    let schema = site.schema::<Holder<Article>>().to_string();
    assert!(!schema.contains("internal_notes") && !schema.contains("field"), "{schema}");
}

#[test]
fn a_type_without_a_schema_is_dropped_by_its_listed_fields() {
    #[derive(Serialize)]
    struct Pool {
        dsn: &'static str,
    }
    #[derive(Serialize, JsonSchema)]
    struct Page {
        #[schemars(with = "String")]
        pool: Pool,
    }
    let pool = || Pool { dsn: SECRET };
    let site = site(Mixin::<Pool>::new().fields(["dsn"]).omit());
    assert_eq!(site.json(&holder(pool)), emptied());
    assert_eq!(site.json(&(flat(pool()), json!(pool()))), json!([{ "score": 9 }, {}]));
    assert_eq!(site.checked(&Page { pool: pool() }), json!({}));
}

#[test]
fn a_type_without_fields_is_dropped_and_rules_out_untyped_json() {
    #[derive(Serialize, JsonSchema)]
    struct Token(&'static str);

    let site = site(Mixin::<Token>::new().omit());
    assert_eq!(site.checked(&holder(|| Token(SECRET))), emptied());
    assert!(matches!(site.text(&[json!(Token(SECRET))]), Err(WriteError::Failed(_))));
    let untyped =
        site.shaping.rules.schema(SchemaGenerator::subschema_for::<Vec<Value>>, &site.shaping.media);
    assert!(untyped.unwrap_err().contains("untyped JSON"));
}
