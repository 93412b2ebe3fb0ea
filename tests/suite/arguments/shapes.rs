//! Each shape that serde knows is read, repaired and checked.

use std::collections::{BTreeMap, BTreeSet};
use std::num::{NonZeroI32, NonZeroU8};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::fixtures::{Adjacent, External, Filter, Flat, Internal, Line, Stage, Tree, Untagged};
use super::taking;

#[tokio::test]
async fn externally_tagged_enums() {
    let tool = taking::<External>();
    tool.reads(r#""nothing""#, External::Nothing).await;
    tool.reads(r#"{"Count":"3"}"#, External::Count(3)).await;
    tool.reads(json!(r#"{"Pair":[-1,"true"]}"#), External::Pair(-1, true)).await;
    tool.refuses(r#"{"Named":{"lable":"a"}}"#, &["`it.Named.lable`", "`label`?"]).await;
    tool.refuses(json!(r#"{"Named":{"lable":"a"}}"#), &["`it.Named.lable`", "`label`?"]).await;
    tool.refuses(r#"{"Count":1,"Pair":[1,true]}"#, &["`it."]).await;
    tool.refuses(r#""Count""#, &[r#""Nothing""#, "an object with `Count`"]).await;
}

#[tokio::test]
async fn internally_tagged_enums() {
    let tool = taking::<Internal>();
    tool.reads(r#"{"kind":"Point"}"#, Internal::Point).await;
    tool.reads(r#"{"radius":"2","kind":"circle"}"#, Internal::Circle { radius: 2.0 }).await;
    tool.reads(r#"{"kind":"circle","radius":0.10000000000000001}"#, Internal::Circle { radius: 0.1 }).await;
    tool.reads(r#"{"kind":"square","side":1,"stage":""}"#, Internal::Square { side: 1, stage: None }).await;
    let line = Line { sku: "A".into(), quantity: 1, gift: None };
    tool.reads(r#"{"kind":"line","sku":"A","quantity":1.0}"#, Internal::Line(line)).await;
    tool.refuses(r#"{"kind":"point","radius":1}"#, &["`it.radius`: unknown name"]).await;
    tool.refuses(r#"{"kind":"oval"}"#, &["point", "circle", "square"]).await;
    tool.refuses(r#"{"radius":1}"#, &["`it.kind`: missing"]).await;
}

#[tokio::test]
async fn adjacently_tagged_enums() {
    let tool = taking::<Adjacent>();
    tool.reads(r#"{"op":"stop"}"#, Adjacent::Stop).await;
    tool.reads(r#"{"with":"5","op":"WAIT"}"#, Adjacent::Wait(5)).await;
    tool.reads(r#"{"op":"move","with":"{\"x\":-2}"}"#, Adjacent::Move { x: -2 }).await;
    tool.refuses(r#"{"op":"wait","with":256}"#, &["`it.with`", "255"]).await;
    tool.refuses(r#"{"op":"wait"}"#, &["`it.with`: missing"]).await;
}

#[tokio::test]
async fn untagged_enums() {
    let tool = taking::<Untagged>();
    tool.reads(7, Untagged::Id(7)).await.reads("7.0", Untagged::Id(7)).await;
    tool.reads(r#"["1",2]"#, Untagged::Many(vec![1, 2])).await;
    tool.reads(r#"{"from":"1","to":2}"#, Untagged::Range { from: 1, to: 2 }).await;
    tool.refuses(r#"{"from":1}"#, &["`it.to`: missing"]).await;
    tool.refuses(true, &["an integer", "a string", "an array", "an object with"]).await;
}

#[tokio::test]
async fn flattened_enums_structs_and_maps() {
    let tool = taking::<Flat>();
    let flat = Flat { id: 1, shape: Internal::Circle { radius: 2.0 }, step: Adjacent::Wait(3) };
    tool.reads(r#"{"id":"1","kind":"circle","radius":"2","op":"wait","with":"3"}"#, flat).await;
    tool.refuses(r#"{"id":1,"kind":"point","op":"stop","radius":2}"#, &["`it.radius`"]).await;

    #[derive(Debug, Serialize, Deserialize, JsonSchema)]
    struct Open<T> {
        id: u8,
        #[serde(flatten)]
        rest: T,
    }
    let open = taking::<Open<BTreeMap<String, u8>>>();
    open.reads(r#"{"id":1,"a":"2"}"#, Open { id: 1, rest: [("a".into(), 2)].into() }).await;
    open.refuses(r#"{"id":1,"a":"x"}"#, &["`it.a`"]).await;
    taking::<Open<External>>()
        .reads(r#"{"id":1,"Count":"2"}"#, Open { id: 1, rest: External::Count(2) })
        .await;
    let optional = taking::<Open<Option<Line>>>();
    optional.reads(r#"{"id":1}"#, Open { id: 1, rest: None }).await;
    let rest = Some(Line { sku: "A".into(), quantity: 2, gift: None });
    optional.reads(r#"{"id":1,"sku":"A","quantity":"2"}"#, Open { id: 1, rest }).await;
    optional.refuses(r#"{"id":1,"sku":"A","quantity":0}"#, &["`it.quantity`"]).await;
}

#[tokio::test]
async fn maps_with_each_kind_of_key() {
    taking::<BTreeMap<String, u8>>().reads(r#"{"":"1"}"#, [(String::new(), 1)].into()).await;
    taking::<BTreeMap<i64, bool>>().reads(r#"{"-4":true}"#, [(-4, true)].into()).await;
    taking::<BTreeMap<bool, u8>>().reads(r#"{"true":1}"#, [(true, 1)].into()).await;
    let by_number = taking::<BTreeMap<u8, u8>>();
    by_number.reads(r#"{"4":1}"#, [(4, 1)].into()).await;
    by_number.refuses(r#"{"four":1}"#, &["`it.four`"]).await.refuses(r#"{"256":1}"#, &["`it.256`"]).await;
    let by_stage = taking::<BTreeMap<Stage, u8>>();
    by_stage.reads(r#"{"live":"1"}"#, [(Stage::Live, 1)].into()).await;
    by_stage.refuses(r#"{"dead":1}"#, &["`it.dead`", "live"]).await;
}

#[tokio::test]
async fn tuples_arrays_and_sets() {
    let tuple = taking::<(u8, char)>();
    tuple.reads(r#"["1","é"]"#, (1, 'é')).await;
    tuple.refuses("[1]", &["exactly 2 items"]).await.refuses(r#"[1,"a",2]"#, &["exactly 2 items"]).await;
    tuple.refuses(r#"[1,"ab"]"#, &["`it[1]`"]).await;
    taking::<[u8; 2]>().reads("[1,2]", [1, 2]).await.refuses("[1,2,3]", &["exactly 2 items"]).await;
    let set = taking::<BTreeSet<u8>>();
    set.reads(r#"[2,"1"]"#, [1, 2].into()).await.refuses(r#"[1,2,"1"]"#, &["`it[2]`", "unique"]).await;
}

#[tokio::test]
async fn numbers_that_cannot_be_zero() {
    taking::<NonZeroU8>().reads(1, NonZeroU8::MIN).await.refuses(0, &["at least 1"]).await;
    taking::<NonZeroI32>()
        .reads(i32::MIN, NonZeroI32::MIN)
        .await
        .refuses(r#""0""#, &["anything but 0"])
        .await;
}

#[tokio::test]
async fn recursive_types() {
    let leaf = |size| Tree { size, ..Tree::default() };
    let tree = taking::<Tree>();
    let expected = Tree { size: 1, children: vec![leaf(2)], next: Some(leaf(3).into()) };
    tree.reads(
        r#"{"size":1,"children":[{"size":"2","children":null}],"next":{"size":3,"next":null}}"#,
        expected,
    )
    .await;
    tree.refuses(r#"{"size":1,"next":{"size":1,"children":[{"sise":1}]}}"#, &["`it.next.children[0].sise`"])
        .await;

    let filter = taking::<Filter>();
    let expected = Filter::All(vec![Filter::Not(Filter::Is(Stage::Live).into())]);
    filter.reads(r#"{"all":[{"not":{"is":"LIVE"}}]}"#, expected).await;
    filter.refuses(r#"{"all":[{"not":{"is":"dead"}}]}"#, &["`it.all[0].not.is`"]).await;
}

#[tokio::test]
async fn alike_branches_inside_each_other_do_not_take_exponential_time() {
    #[derive(Debug, Serialize, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Alike {
        Left { inner: Box<Alike>, left: Option<u8> },
        Right { inner: Box<Alike>, right: Option<u8> },
        End(u8),
    }
    let nested = |end| (0..50).fold(end, |inner, _| json!({ "inner": inner }));
    assert!(taking::<Alike>().send(nested(json!(1))).await.text().contains("End(1)"));
    taking::<Alike>().refuses(nested(json!(false)), &["nested too deeply"]).await;
}
