//! Random arguments, drawn from the advertised schema and judged by an independent validator.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::fixtures::Everything;
use super::taking;

const ROUNDS: usize = 600;

/// Draws values that follow a schema's outline, with scalars that may lie outside its constraints.
struct Sampler<'a> {
    root: &'a Value,
    rng: Rng,
    /// One scalar, length or required key in this many is drawn with no regard for its constraints.
    odds: usize,
}

/// A value as it should be sent, and as a careless client might send it.
type Pair = (Value, Value);

/// Such a union takes each string as it is, and so repairs none.
fn takes_any_text(schema: &Value) -> bool {
    schema["anyOf"].as_array().is_some_and(|branches| branches.contains(&json!({ "type": "string" })))
}

impl Sampler<'_> {
    fn strays(&mut self) -> bool {
        self.rng.usize(..self.odds) == 0
    }

    fn pick<'v>(&mut self, options: &'v Value) -> &'v Value {
        self.rng.choice(options.as_array().unwrap()).unwrap()
    }

    fn draw(&mut self, schema: &Value, depth: usize) -> Pair {
        if let Some(pointer) = schema["$ref"].as_str() {
            return self.draw(self.root.pointer(&pointer[1..]).unwrap(), depth);
        }
        if schema["type"] == "object" {
            let (mut clean, mut careless) = (Map::new(), Map::new());
            self.fields(schema, depth, &mut clean, &mut careless);
            return (clean.into(), self.perhaps_as_text(careless.into()));
        }
        if let Some(branches) = schema.get("anyOf") {
            let branch = self.pick(branches);
            let (clean, careless) = self.draw(branch, depth);
            return if takes_any_text(schema) { (clean.clone(), clean) } else { (clean, careless) };
        }
        if schema["type"] == "array" {
            return self.list(schema, depth);
        }
        let clean = self.scalar(schema);
        let careless = match &clean {
            Value::String(name) if schema.get("enum").is_some() => name.to_uppercase().into(),
            Value::String(_) => clean.clone(),
            Value::Number(number) if self.rng.bool() => number.as_f64().into(),
            other => self.perhaps_as_text(other.clone()),
        };
        (clean, careless)
    }

    fn perhaps_as_text(&mut self, value: Value) -> Value {
        if self.rng.u8(..3) == 0 { value.to_string().into() } else { value }
    }

    fn fields(
        &mut self,
        schema: &Value,
        depth: usize,
        clean: &mut Map<String, Value>,
        careless: &mut Map<String, Value>,
    ) {
        for part in schema["allOf"].as_array().into_iter().flatten() {
            self.fields(part, depth, clean, careless);
        }
        if let Some(branches) = schema.get("anyOf") {
            let branch = self.pick(branches);
            self.fields(branch, depth, clean, careless);
        }
        let named = schema["properties"].as_object().into_iter().flatten().map(|(name, of)| (&**name, of));
        for (name, of) in named.chain(schema.get("additionalProperties").map(|of| ("any key", of))) {
            let required = schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
            if if required { !self.strays() } else { depth < 5 && self.rng.u8(..3) == 0 } {
                let (value, sent) = self.draw(of, depth + 1);
                clean.insert(name.into(), value);
                careless.insert(name.into(), sent);
            } else if !required && name != "any key" && self.rng.bool() {
                let empty = !takes_any_text(of) && self.rng.bool();
                careless.insert(name.into(), if empty { json!("") } else { Value::Null });
            }
        }
    }

    fn list(&mut self, schema: &Value, depth: usize) -> Pair {
        let length = match schema["prefixItems"].as_array() {
            _ if depth >= 5 && schema.get("minItems").is_none() => 0,
            _ if self.strays() => self.rng.usize(..5),
            Some(members) => members.len(),
            None => self.rng.usize(..3),
        };
        let item = |index| self.draw(schema["prefixItems"].get(index).unwrap_or(&schema["items"]), depth + 1);
        let (clean, careless): (Vec<_>, Vec<_>) = (0..length).map(item).unzip();
        (clean.into(), self.perhaps_as_text(careless.into()))
    }

    fn scalar(&mut self, schema: &Value) -> Value {
        let strays = self.strays();
        let options = match schema["type"].as_str().unwrap() {
            "integer" => {
                let (least, most) =
                    (schema["minimum"].as_i64().unwrap(), schema["maximum"].as_i64().unwrap());
                if strays { json!([least - 1, most + 1, 0, 1.5]) } else { json!([least, most, 1]) }
            }
            _ if strays => json!([[[]], "none of these", "ABCDE"]),
            "number" => json!([-1.25, 0, 1e9]),
            "boolean" => json!([true, false]),
            _ => schema.get("enum").cloned().unwrap_or(json!(["A", "Z"])),
        };
        self.pick(&options).clone()
    }
}

#[tokio::test]
async fn the_checker_agrees_with_a_validator_on_the_advertised_schema() {
    let tool = taking::<Everything>();
    let root = tool.input_schema().await;
    let validator = jsonschema::validator_for(&root).unwrap();
    let mut sampler = Sampler { root: &root, rng: Rng::with_seed(1), odds: 25 };
    let mut valid_count = 0;
    for _ in 0..ROUNDS {
        let (it, _) = sampler.draw(&root["properties"]["it"], 0);
        // An integer too large for `Id` would be repaired into a `Slug`, which a validator cannot do.
        let repairable = it["untagged"].is_i64();
        let valid = validator.is_valid(&json!({ "it": it }));
        let result = tool.send(&it).await.result();
        assert!(valid == result.get("isError").is_none() || (!valid && repairable), "{it} gave {result}");
        valid_count += usize::from(valid);
    }
    assert!((ROUNDS / 4..ROUNDS * 3 / 4).contains(&valid_count), "{valid_count} were valid");
}

#[tokio::test]
async fn careless_input_gives_the_value_that_serde_reads_from_clean_input() {
    let tool = taking::<Everything>();
    let root = tool.input_schema().await;
    let mut sampler = Sampler { root: &root, rng: Rng::with_seed(2), odds: usize::MAX };
    let validator = jsonschema::validator_for(&root).unwrap();
    let mut compared = 0;
    for _ in 0..ROUNDS {
        let (clean, careless) = sampler.draw(&root["properties"]["it"], 0);
        // A set may have drawn an item twice.
        if !validator.is_valid(&json!({ "it": clean })) {
            continue;
        }
        let read = tool.send(&clean).await.text();
        assert_eq!(tool.send(&careless).await.text(), read, "from {careless}");
        // With `arbitrary_precision`, serde_json itself cannot read a float inside a tagged enum.
        if !clean.to_string().contains("radius") {
            assert_eq!(
                read,
                format!("{:?}", serde_json::from_str::<Everything>(&clean.to_string()).unwrap())
            );
            compared += 1;
        }
    }
    assert!(compared > ROUNDS / 2);
}
