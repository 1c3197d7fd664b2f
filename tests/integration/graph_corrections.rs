use serde_json::{Value, json};

use crate::support::{Launch, Org, id, shared};

#[tokio::test]
async fn a_merge_holds_for_later_memories_and_a_split_takes_it_back() {
    let org = Org::new();
    let ana = org.member();
    ana.remember_all(&["Robert Hale works at Acme.", "Bob uses Vim.", "Bob knows Robert Hale."])
        .await;
    let apart = ["Bob knows Robert Hale", "Bob uses Vim", "Robert Hale works_at Acme"];
    assert_eq!(ana.graph("").await, apart);
    let merge = json!({ "into": "Robert Hale" });
    org.agent(&ana, "codex")
        .post("/v1/graph/entities/Bob/merge", merge.clone())
        .await
        .refused(403, "person_only");
    let merged = ana.post("/v1/graph/entities/Bob/merge", merge).await.ok();
    assert_eq!((&merged["aliases"], &merged["mentions"]), (&json!(["Bob"]), &json!(3)));
    ana.remember("Bob lives in Leeds.").await;
    assert_eq!(
        ana.graph("").await,
        ["Robert Hale located_in Leeds", "Robert Hale uses Vim", "Robert Hale works_at Acme"]
    );

    ana.post("/v1/graph/entities/Robert%20Hale/split", json!({ "aliases": ["Bob"] })).await.ok();
    assert_eq!(ana.graph("").await, [apart[0], "Bob located_in Leeds", apart[1], apart[2]]);
    assert_eq!(ana.entity("Robert%20Hale").await.ok()["aliases"], json!([]));
}

#[tokio::test]
async fn namesakes_are_split_by_their_memories_and_stay_so() {
    let ana = Org::new().member();
    let ids = ana.remember_all(&["Sam works at Acme.", "Sam joined Globex as a designer."]).await;
    assert_eq!(ana.graph("").await, ["Sam works_at Globex"]);
    for nothing_or_all in [json!({}), json!({ "memories": ids })] {
        ana.post("/v1/graph/entities/Sam/split", nothing_or_all)
            .await
            .refused(422, "invalid_field");
    }
    ana.post("/v1/graph/entities/Sam/split", json!({ "memories": [ids[1]], "name": "Sam Ortiz" }))
        .await
        .ok();
    ana.post("/v1/graph/rebuild", Value::Null).await.ok();
    assert_eq!(ana.graph("").await, ["Sam Ortiz works_at Globex", "Sam works_at Acme"]);
}

#[tokio::test]
async fn a_person_corrects_entities_and_relations_and_an_export_keeps_that() {
    let (here, there) = (Org::new(), Org::new());
    let ana = here.member();
    let ids = ana
        .remember_all(&[
            "Mei works on Kestrel and uses Jira.",
            "Mei uses Vim.",
            "Notes from Initech.",
        ])
        .await;
    assert_eq!(ana.graph("").await, ["Mei uses Jira", "Mei uses Vim", "Mei works_on Kestrel"]);

    let kestrel =
        json!({ "name": "Kestrel Server", "type": "technology", "aliases": ["the bird"] });
    ana.patch("/v1/graph/entities/Kestrel", json!({ "type": "bird" }))
        .await
        .refused(422, "invalid_field");
    ana.patch("/v1/graph/entities/Kestrel", kestrel).await.ok();
    ana.patch("/v1/graph/entities/Vim", json!({ "hidden": true })).await.ok();
    ana.delete("/v1/graph/relations/Mei/uses/Jira").await.ok();
    ana.delete("/v1/graph/relations/Mei/uses/Jira").await.refused(404, "not_found");
    let employed = json!({ "subject": "Mei", "relation": "works_at", "object": "Initech", "valid_from": "2020-01-01T00:00:00Z" });
    let mei = ana.post("/v1/graph/relations", employed).await.ok();
    let added = mei["relations"].as_array().unwrap().iter().find(|it| it["relation"] == "works_at");
    let stated = ana.memory(added.unwrap()["memories"][0].as_str().unwrap()).await;
    assert_eq!(stated["text"], "Mei works at Initech, from 2020-01-01.");
    ana.patch(
        &format!("/v1/memories/{}", ids[0]),
        json!({ "text": "Mei still works on Kestrel and uses Jira." }),
    )
    .await
    .ok();
    let corrected = ana.graph("").await;
    assert!(
        corrected.contains(&"Mei works_at Initech".into())
            && !corrected.iter().any(|it| it.contains("Jira") || it.contains("Vim")),
        "{corrected:?}"
    );
    assert_eq!(ana.entity("the%20bird").await.ok()["name"], "Kestrel Server");

    shared().launch.admin(&["add-member", &there.slug, &ana.email]);
    let moved = there.token(&ana.email, &[]);
    moved.post("/v1/import", ana.get("/v1/export").await.ok()).await.ok();
    assert_eq!(moved.graph("").await, corrected);
    assert_eq!(moved.entity("Kestrel").await.ok()["type"], "technology");

    let left = json!({ "subject": id(&mei), "relation": "works_at", "object": "Initech", "memory_id": ids[2], "valid_until": "2024-01-01T00:00:00Z" });
    ana.post("/v1/graph/relations", left).await.ok();
    assert_eq!(ana.graph("relation=works_at").await, [""; 0]);
    assert_eq!(ana.graph("valid_at=2022-01-01T00:00:00Z").await, ["Mei works_at Initech"]);
}

#[tokio::test]
async fn the_upgrade_rebuilds_every_graph_and_keeps_what_people_corrected() {
    let server = Launch::with_plain_database().await.start();
    let ana = Org::on(&server).member();
    ana.remember_all(&["Mei uses Jira.", "Mei uses Vim.", "Mei works on Kestrel."]).await;
    ana.indexed().await;
    ana.patch("/v1/graph/entities/Kestrel", json!({ "type": "service" })).await.ok();
    ana.delete("/v1/graph/relations/Mei/uses/Jira").await.ok();
    let migration = include_str!("../../migrations/0015_staying_true.sql");
    let rebuild = &migration[migration.find("-- Every memory is read into the graph").unwrap()..];
    // As if earlier rules had read them differently.
    server.tamper(format!("UPDATE entities SET type = 'project' WHERE name = 'Vim'; UPDATE memories SET text = 'Mei works on Kestrel. Mei uses Redis.' WHERE text LIKE '%Kestrel%'; {rebuild}")).await;

    assert_eq!(ana.graph("").await, ["Mei uses Redis", "Mei uses Vim", "Mei works_on Kestrel"]);
    assert_ne!(ana.entity("Vim").await.ok()["type"], "project");
    assert_eq!(ana.entity("Kestrel").await.ok()["type"], "service");
}
