//! The option `measure`, through which the benchmark times candidates and fits the cost model.

use crate::common::{Build, Program};
use crate::source;
use serde_json::{Value, json};

fn with_request(request: Value) -> Program {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"kernel": request}).to_string()).unwrap();
    Build::new(source("add.c")).plugin(&format!("verify;trace;measure={}", file.path().display())).compile()
}

#[test]
fn each_counted_candidate_can_be_built_and_is_right() {
    let calls = [30, 300].map(|side| json!({"sizes": [side, side], "is_dense": true, "density": 1.0}));
    let answer = with_request(json!({"count": {"calls": calls, "names": []}})).diagnostics;
    let answer: Value = serde_json::from_str(&answer).unwrap();
    let [original, candidates @ ..] = &answer["candidates"].as_array().unwrap()[..] else { panic!("{answer}") };
    assert!(original["name"] == "original" && candidates.len() > 1, "{answer}");
    let instructions = |call: usize| original["counts"][call][0][0].as_f64().unwrap();
    assert!((90.0..110.0).contains(&(instructions(1) / instructions(0))), "{original}");

    let expected = Build::new(source("add.c")).compile().run(&["37", "21"]);
    for candidate in candidates {
        let output = with_request(json!({"build": candidate["name"]})).run(&["37", "21"]);
        assert!(output.ran_reordered(), "{}", candidate["name"]);
        assert_eq!(output.behaviour(), expected.behaviour());
    }
}
