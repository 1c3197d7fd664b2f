use serde_json::{Value, json};

use crate::support::{Api, Launch, Org, each};

/// The tags that were merged, each group sorted.
async fn merged(api: &Api) -> Vec<String> {
    api.indexed().await;
    let tags = api.get("/v1/tags").await.ok();
    let group = |tag: &Value| {
        let mut names: Vec<String> = serde_json::from_value(tag["variants"].clone()).unwrap();
        names.push(tag["name"].as_str().unwrap().into());
        names.sort();
        (names.len() > 1).then(|| names.join(" = "))
    };
    let mut groups: Vec<String> =
        tags["items"].as_array().unwrap().iter().filter_map(group).collect();
    groups.sort();
    groups
}

#[tokio::test]
async fn tags_are_merged_by_spelling_and_meaning_and_a_person_has_the_last_word() {
    let ana = Org::new().member();
    for tag in [
        "On-Call",
        "oncall",
        "deployment",
        "deploy",
        "postgres",
        "mysql",
        "frontend",
        "backend",
        "v1",
        "v2",
    ] {
        ana.store(json!({ "text": "So it is.", "kind": "episodic", "tags": [tag] })).await;
    }
    assert_eq!(merged(&ana).await, ["deploy = deployment", "on-call = oncall"]);
    assert_eq!(
        (ana.listed("about=deploy").await.len(), ana.listed("tag=deploy").await.len()),
        (2, 1)
    );

    ana.post("/v1/tags/corrections", json!({ "name": "deploy", "same_as": null })).await.ok();
    ana.post("/v1/tags/corrections", json!({ "name": "mysql", "same_as": "backend" })).await.ok();
    assert_eq!(merged(&ana).await, ["backend = mysql", "on-call = oncall"]);
}

#[tokio::test]
async fn tags_are_extracted_and_merged_across_languages() {
    let model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    let server = Launch::with_own_database().await.set("CAIRN_TAG_MODEL", model).start();
    let ana = Org::on(&server).member();
    let english = ana
        .remember_all(&["We always restore the database.", "The meeting is about the budget."])
        .await;
    assert_eq!(ana.memory(&english[0]).await["extracted_tags"], json!(["database"]));
    ana.indexed().await;
    let others = ana
        .remember_all(&[
            "Die Datenbank ist sehr langsam.",
            "La reunión es sobre el presupuesto.",
            "数据库每晚备份",
        ])
        .await;
    assert_eq!(
        merged(&ana).await,
        ["budget = presupuesto", "database = datenbank = 数据库", "meeting = reunión"]
    );
    let about = ana.listed("about=Datenbank").await.into();
    assert_eq!(each(&about, "id"), [&others[2], &others[0], &english[0]]);
}

#[tokio::test]
async fn one_sentence_in_another_language_does_not_fetch_the_tag_model() {
    let server =
        Launch::with_own_database().await.set("CAIRN_TAG_MODEL", "/no/such/tag-model").start();
    let ana = Org::on(&server).member();
    ana.remember_all(&["We always restore the database.", "The meeting is about the budget."])
        .await;
    ana.remember("A reunião de amanhã é sobre o orçamento e não pode ser adiada.").await;
    ana.indexed().await;
    assert!(!server.output().contains("tag-model"));

    ana.remember_all(&["Die Datenbank ist sehr langsam.", "La reunión es sobre el presupuesto."])
        .await;
    crate::support::eventually("it was wanted", async || server.output().contains("tag-model"))
        .await;
}
