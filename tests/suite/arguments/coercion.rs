//! What models really send is repaired, where that loses nothing.

use serde::Deserialize;
use serde_json::{Value, json};

use super::fixtures::{Line, Stage, Untagged};
use super::taking;

#[tokio::test]
async fn integers_come_in_many_spellings() {
    let tool = taking::<i64>();
    for seven in ["7", "7.0", "0.7e1", "7.00000000000000000000", r#""7""#, r#"" 7 ""#, r#""7.0""#] {
        tool.reads(seven, 7).await;
    }
    tool.reads("-0", 0).await.reads(r#""-9007199254740993""#, -9_007_199_254_740_993).await;
    taking::<u64>().reads(u64::MAX, u64::MAX).await.reads(json!(u64::MAX.to_string()), u64::MAX).await;
    taking::<i128>().reads(json!(i128::MIN.to_string()), i128::MIN).await;
}

#[tokio::test]
async fn nothing_is_rounded_or_guessed() {
    let tool = taking::<i64>();
    for lossy in ["7.5", r#""7.5""#, "9007199254740993.0", "true", r#""7 days""#, r#""0x10""#, "[7]", r#""""#]
    {
        tool.refuses(lossy, &["`it`", "expected an integer"]).await;
    }
    taking::<bool>().refuses(1, &["a boolean"]).await.refuses(r#""yes""#, &["a boolean"]).await;
    taking::<f64>().refuses(r#""NaN""#, &["a number"]).await.refuses(r#""1,5""#, &["a number"]).await;
    taking::<String>().refuses("1.10", &["a string"]).await.refuses("{}", &["a string"]).await;
}

#[tokio::test]
async fn other_scalars_are_converted() {
    taking::<bool>().reads(r#""true""#, true).await.reads(r#""False""#, false).await;
    taking::<f64>()
        .reads(2, 2.0)
        .await
        .reads(r#""0.25""#, 0.25)
        .await
        .reads("0.10000000000000001", 0.1)
        .await;
    taking::<String>().reads(90210, "90210".into()).await;
    taking::<Stage>().reads(r#""Live""#, Stage::Live).await.reads(r#""IN_REVIEW""#, Stage::InReview).await;
}

#[tokio::test]
async fn letter_case_is_not_repaired_where_it_matters() {
    #[derive(Debug, Deserialize, schemars::JsonSchema)]
    enum Unit {
        #[serde(rename = "mW")]
        Milliwatt,
        #[serde(rename = "MW")]
        Megawatt,
    }
    taking::<Unit>().reads(r#""MW""#, Unit::Megawatt).await.refuses(r#""mw""#, &["mW", "MW"]).await;
}

#[tokio::test]
async fn repairs_reach_every_depth_and_json_inside_strings() {
    let expected = || vec![Line { sku: "AB".into(), quantity: 2, gift: Some(true) }];
    let line = json!({ "sku": "AB", "quantity": "2", "gift": "true" });
    for sent in [json!([line]), json!([line.to_string()]), json!(json!([line.to_string()]).to_string())] {
        taking::<Vec<Line>>().reads(sent, expected()).await;
    }
}

#[tokio::test]
async fn a_string_stays_a_string_where_one_fits() {
    for text in ["7", "true", "null", "", "[1]", r#"{"a":1}"#, r#""quoted""#] {
        taking::<Option<String>>().reads(json!(text), Some(text.into())).await;
        taking::<Option<Value>>().reads(json!(text), Some(json!(text))).await;
        taking::<Option<Untagged>>().reads(json!(text), Some(Untagged::Slug(text.into()))).await;
    }
}

#[tokio::test]
async fn space_around_json_in_a_string_does_not_matter() {
    taking::<Option<u8>>().reads(json!(" 7 "), Some(7)).await;
    taking::<Option<u8>>().reads(json!(" null "), None).await;
    taking::<Option<String>>().reads(json!(" null "), Some(" null ".into())).await;
}

#[tokio::test]
async fn null_and_empty_text_mean_absent() {
    for nothing in ["null", r#""""#, r#""null""#] {
        taking::<Option<u8>>().reads(nothing, None).await;
        taking::<Option<Stage>>().reads(nothing, None).await;
        taking::<Option<Vec<Line>>>().reads(nothing, None).await;
        let line = format!(r#"{{"sku":"A","quantity":1,"gift":{nothing}}}"#);
        taking::<Line>().reads(line, Line { sku: "A".into(), quantity: 1, gift: None }).await;
    }
}

#[tokio::test]
async fn null_is_kept_where_the_type_tells_it_from_absence() {
    #[derive(Debug, Deserialize, schemars::JsonSchema)]
    struct Update {
        due: Option<Option<u8>>,
    }
    let nested = taking::<Update>();
    for (sent, due) in [
        (json!({}), None),
        (json!({ "due": "" }), None),
        (json!({ "due": null }), Some(None)),
        (json!({ "due": "null" }), Some(None)),
        (json!({ "due": "3" }), Some(Some(3))),
    ] {
        let expected = Update { due };
        let top = taking::<Option<Option<u8>>>();
        let arguments = sent.get("due").map_or(json!({}), |due| json!({ "it": due }));
        assert_eq!(top.0.call("take", arguments).await.text(), format!("{:?}", expected.due));
        nested.reads(sent, expected).await;
    }
    taking::<Vec<Option<u8>>>().reads("[1,null]", vec![Some(1), None]).await;
}

#[tokio::test]
async fn the_arguments_themselves_may_be_absent_or_in_a_string() {
    let client = taking::<Option<u8>>().0;
    assert_eq!(client.request("tools/call", json!({ "name": "take" })).await.text(), "None");
    assert_eq!(client.call("take", Value::Null).await.text(), "None");
    assert_eq!(client.call("take", json!(r#"{"it":1}"#)).await.text(), "Some(1)");
}
