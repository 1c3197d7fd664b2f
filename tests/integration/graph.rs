use serde_json::{Value, json};

use crate::support::{Api, Org, each, id, sentence};

async fn observed(api: &Api, month: u32, text: &str) -> String {
    api.store(json!({ "text": text, "observed_at": format!("2026-{month:02}-01T00:00:00Z") })).await
}

async fn search(api: &Api, search: Value) -> (Vec<String>, bool) {
    api.indexed().await;
    let found = api.post("/v1/graph/search", search).await.ok();
    let path = |path: &Value| {
        path["relations"].as_array().unwrap().iter().map(sentence).collect::<Vec<_>>().join(", ")
    };
    let mut paths: Vec<String> = found["paths"].as_array().unwrap().iter().map(path).collect();
    paths.sort();
    (paths, found["truncated"] == true)
}

#[tokio::test]
async fn storing_a_memory_gives_typed_entities_and_cited_relations() {
    let org = Org::new();
    let ana = org.member();
    let memory = ana.remember("John works at Acme Corp in San Francisco on Python projects").await;
    assert_eq!(
        ana.graph("").await,
        ["Acme Corp located_in San Francisco", "John uses Python", "John works_at Acme Corp"]
    );

    let listed = ana.get("/v1/graph/entities").await.ok();
    let typed: Vec<_> =
        each(&listed["items"], "name").into_iter().zip(each(&listed["items"], "type")).collect();
    assert_eq!(
        typed,
        [
            ("John", "person"),
            ("Acme Corp", "organization"),
            ("San Francisco", "place"),
            ("Python", "technology")
        ]
    );
    let john = ana.entity("john").await.ok();
    assert_eq!(
        (&john["memories"], &john["relations"][0]["memories"]),
        (&json!([memory]), &json!([memory]))
    );
    assert_eq!(ana.entity(&id(&john)).await.ok(), john);
    for (query, name) in [("type=place", "San Francisco"), ("name=ac", "Acme Corp")] {
        assert_eq!(
            each(&ana.get(&format!("/v1/graph/entities?{query}")).await.ok()["items"], "name"),
            [name]
        );
    }
    for (route, total) in [("entities", 4), ("relations", 3)] {
        let first = ana.get(&format!("/v1/graph/{route}?limit=2")).await.ok();
        let rest = ana
            .get(&format!("/v1/graph/{route}?cursor={}", first["next_cursor"].as_str().unwrap()))
            .await
            .ok();
        assert_eq!(rest["items"].as_array().unwrap().len(), total - 2);
    }

    let colleague = org.with_role("owner");
    assert_eq!(colleague.graph("").await, [""; 0]);
    colleague.entity(&id(&john)).await.refused(404, "not_found");
}

#[tokio::test]
async fn aliases_resolve_to_one_entity_and_namesakes_do_not() {
    let ana = Org::new().member();
    for text in [
        "John uses k8s.",
        "John Smith works at ACME.",
        "Priya joined Acme Corp.",
        "Priya uses Kubernetes.",
    ] {
        ana.remember(text).await;
        ana.indexed().await;
    }
    assert_eq!(
        ana.graph("").await,
        [
            "John Smith uses k8s",
            "John Smith works_at ACME",
            "Priya uses k8s",
            "Priya works_at ACME"
        ]
    );
    assert_eq!(ana.entity("Kubernetes").await.ok()["aliases"], json!(["Kubernetes"]));

    ana.remember_all(&["John Okafor works at Globex.", "John lives in Lyon."]).await;
    let graph = ana.graph("").await;
    for relation in
        ["John Smith works_at ACME", "John Okafor works_at Globex", "John located_in Lyon"]
    {
        assert!(graph.contains(&relation.into()), "{graph:?}");
    }
}

#[tokio::test]
async fn a_name_lasts_as_long_as_a_memory_gives_it_and_an_agent_renames_nobody() {
    let org = Org::new();
    let ana = org.member();
    ana.remember("Olga works at Acme.").await;
    ana.indexed().await;
    let fuller = org.agent(&ana, "codex").remember("Olga Secretova lives in Riga.").await;
    let name = async || ana.entity("Olga").await.ok()["name"].clone();
    assert_eq!(name().await, "Olga");
    ana.review(&fuller, "approve").await.ok();
    assert_eq!(name().await, "Olga Secretova");

    ana.patch("/v1/graph/entities/Olga", json!({ "type": "person" })).await.ok();
    ana.delete(&format!("/v1/memories/{fuller}")).await.ok();
    assert_eq!(name().await, "Olga");
    ana.delete(&format!("/v1/memories/{fuller}?erase=true")).await.ok();
    assert!(!ana.get("/v1/export").await.text.to_lowercase().contains("secretova"));
}

#[tokio::test]
async fn a_change_of_employer_closes_the_old_relation() {
    let ana = Org::new().member();
    // Stored out of order, as an import would.
    let joined = observed(&ana, 6, "John joined Globex.").await;
    let first = observed(&ana, 1, "John works at Acme Corp and uses Python.").await;
    assert_eq!(ana.graph("").await, ["John uses Python", "John works_at Globex"]);
    assert_eq!(
        ana.graph("valid_at=2026-03-01T00:00:00Z").await,
        ["John uses Python", "John works_at Acme Corp"]
    );
    assert_eq!(ana.graph("valid_at=2025-03-01T00:00:00Z").await, [""; 0]);
    let then = json!({ "from": "John", "hops": 1, "relations": "works_at", "valid_at": "2026-03-01T00:00:00Z" });
    assert_eq!(search(&ana, then).await.0, ["John works_at Acme Corp"]);

    let timeline = ana.get("/v1/graph/entities/Acme/timeline").await.ok();
    assert_eq!(each(&timeline["items"], "event"), ["began", "mentioned", "ended"]);
    assert_eq!(each(&timeline["items"], "memory_id"), [&first, &first, &joined]);
    assert_eq!(timeline["items"][2]["at"], "2026-06-01T00:00:00Z");

    ana.delete(&format!("/v1/memories/{joined}")).await.ok();
    assert_eq!(ana.graph("relation=works_at").await, ["John works_at Acme Corp"]);
}

#[tokio::test]
async fn forgetting_retires_what_rested_on_a_memory_alone() {
    let ana = Org::new().member();
    let ids = ana
        .remember_all(&[
            "Mei works at Initech and lives in Osaka.",
            "Ask Mei from Initech about invoices.",
        ])
        .await;
    let whole = ["Mei located_in Osaka", "Mei works_at Initech"];
    assert_eq!(ana.graph("").await, whole);

    // No job stands between the forgetting and its effect.
    let path = format!("/v1/memories/{}", ids[0]);
    ana.delete(&path).await.ok();
    let mei = ana.get("/v1/graph/entities/Mei").await.ok();
    assert_eq!(
        mei["relations"].as_array().unwrap().iter().map(sentence).collect::<Vec<_>>(),
        [whole[1]]
    );
    assert_eq!((&mei["relations"][0]["memories"], &mei["mentions"]), (&json!([ids[1]]), &json!(1)));
    ana.entity("Osaka").await.refused(404, "not_found");

    ana.act(&ids[0], "restore").await.ok();
    assert_eq!(ana.graph("").await, whole);
    ana.patch(&path, json!({ "text": "Mei lives in Kyoto." })).await.ok();
    assert_eq!(ana.graph("").await, ["Mei located_in Kyoto", whole[1]]);
    ana.review(&ids[1], "reject").await.ok();
    ana.delete(&format!("{path}?erase=true")).await.ok();
    assert_eq!(ana.get("/v1/graph/entities").await.ok()["items"], json!([]));
}

#[tokio::test]
async fn an_agent_does_not_close_what_a_person_wrote_until_it_is_approved() {
    let org = Org::new();
    let ana = org.member();
    observed(&ana, 1, "Omar works at Acme.").await;
    let claim = observed(&org.agent(&ana, "codex"), 2, "Omar joined Globex.").await;
    assert_eq!(ana.graph("").await, ["Omar works_at Acme", "Omar works_at Globex"]);
    assert_eq!(ana.entity("Globex").await.ok()["relations"][0]["reviewed"], false);
    ana.review(&claim, "approve").await.ok();
    assert_eq!(ana.graph("").await, ["Omar works_at Globex"]);
}

#[tokio::test]
async fn observations_are_about_their_title_and_count_from_their_own_dates() {
    let ana = Org::new().member();
    let notes = json!([
        { "text": "Works at Acme.", "observed_at": "2026-01-01T00:00:00Z" },
        { "text": "Joined Globex.", "observed_at": "2026-05-01T00:00:00Z" },
    ]);
    ana.store(json!({ "title": "Priya Nair", "text": "A contact from the conference.", "observations": notes })).await;
    assert_eq!(ana.graph("").await, ["Priya Nair works_at Globex"]);
    assert_eq!(ana.graph("valid_at=2026-02-01T00:00:00Z").await, ["Priya Nair works_at Acme"]);
}

#[tokio::test]
async fn paths_follow_relation_types_and_directions() {
    let org = Org::new();
    let ana = org.member();
    ana.remember_all(&[
        "I know Priya.",
        "Ben knows me.",
        "Priya works on Project Heron.",
        "Ben created Project Osprey.",
        "Carla works on Project Falcon.",
        "Heron is written in Rust.",
        "Osprey uses Postgres.",
        "Falcon uses Java.",
    ])
    .await;
    let steps = json!([{ "relations": "knows" }, { "relations": ["works_on", "created"] }, { "relations": "uses" }]);
    let paths = [
        "Ben knows Me, Ben created Osprey, Osprey uses Postgres",
        "Me knows Priya, Priya works_on Heron, Heron uses Rust",
    ];
    assert_eq!(
        search(&ana, json!({ "from": "me", "steps": steps })).await,
        (paths.map(String::from).into(), false)
    );
    assert_eq!(
        search(&ana, json!({ "from": "me", "hops": 3, "to_type": "technology" })).await.0,
        paths
    );
    assert_eq!(search(&ana, json!({ "from": "Java", "direction": "out" })).await.0, [""; 0]);
    assert_eq!(
        search(&ana, json!({ "from": "Java", "direction": "in" })).await.0,
        ["Falcon uses Java", "Falcon uses Java, Carla works_on Falcon"]
    );

    let over_mcp = ana
        .tool(
            &org.slug,
            "search_graph",
            json!({ "from": "me", "hops": 3, "to_type": "technology" }),
        )
        .await;
    assert_eq!(over_mcp.unwrap()["paths"].as_array().unwrap().len(), 2);
    for (search, field) in [
        (json!({ "from": "me", "hops": 5 }), "hops"),
        (json!({ "from": "me", "steps": [] }), "steps"),
        (json!({ "from": "me", "steps": [{ "relations": "a b" }] }), "steps[0].relations"),
    ] {
        assert_eq!(
            ana.post("/v1/graph/search", search).await.refused(422, "invalid_field")["field"],
            field
        );
    }
}

#[tokio::test]
async fn cycles_end_and_hubs_are_cut() {
    let ana = Org::new().member();
    ana.remember_all(&[
        "auth-api depends on user-api.",
        "user-api depends on mail-api.",
        "mail-api depends on auth-api.",
    ])
    .await;
    let (paths, truncated) =
        search(&ana, json!({ "from": "auth-api", "steps": [{}, {}, {}] })).await;
    assert_eq!((paths.len(), truncated), (0, false));
    assert_eq!(
        search(&ana, json!({ "from": "auth-api", "hops": 4, "direction": "out" })).await.0.len(),
        2
    );

    let users: Vec<Value> = (0..450)
        .map(|n| json!({ "text": format!("s{n}-api uses Redis."), "kind": "episodic" }))
        .collect();
    ana.post("/v1/memories/batch", json!({ "items": users })).await.ok();
    let (paths, truncated) =
        search(&ana, json!({ "from": "s1-api", "hops": 4, "limit": 200 })).await;
    assert_eq!((paths.len(), truncated), (200, true));
    assert_eq!(ana.entity("Redis").await.ok()["truncated"], true);
}

#[tokio::test]
async fn an_organization_adds_types_and_vocabulary() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    ana.remember("Ben works at the big bank.").await;
    assert_eq!(ana.graph("").await, [""; 0]);
    let term = |kind| json!([{ "name": "Northwind", "type": kind, "aliases": ["big bank", "NW"] }]);
    let unknown =
        admin.put("/v1/organization/vocabulary", json!({ "terms": term("customer") })).await;
    assert_eq!(unknown.refused(422, "invalid_field")["field"], "terms[0].type");
    let vocabulary = json!({ "types": [{ "name": "customer", "like": "organization" }], "terms": term("customer") });
    admin.put("/v1/organization/vocabulary", vocabulary).await.ok();

    ana.remember("Northwind is based in Oslo.").await;
    ana.indexed().await;
    ana.post("/v1/graph/rebuild", Value::Null).await.ok();
    assert_eq!(ana.graph("").await, ["Ben works_at Northwind", "Northwind located_in Oslo"]);
    assert_eq!(ana.entity("NW").await.ok()["type"], "customer");
}

#[tokio::test]
async fn a_domain_has_a_graph_of_its_own_under_its_grants() {
    let org = Org::new();
    let (admin, ana) = (org.with_role("admin"), org.member());
    admin.domain("plans", "restricted", "Project Heron uses Kafka.").await;
    assert_eq!(admin.graph("domain=plans").await, ["Heron uses Kafka"]);
    assert_eq!(admin.graph("").await, [""; 0]);
    ana.get("/v1/graph/entities?domain=plans").await.refused(404, "not_found");

    admin.grant("plans", &ana.grantee(), "reader").await.ok();
    assert_eq!(ana.graph("domain=plans").await, ["Heron uses Kafka"]);
    org.agent(&ana, "codex").get("/v1/graph/entities?domain=plans").await.refused(404, "not_found");
    let hide = async |api: &Api| {
        api.patch("/v1/graph/entities/Kafka?domain=plans", json!({ "hidden": true })).await
    };
    hide(&ana).await.refused(403, "not_an_editor");
    hide(&admin).await.ok();
    assert!(
        each(&admin.get("/v1/domains/plans/events").await.ok()["items"], "action")
            .contains(&"graph.read")
    );
    admin.delete("/v1/domains/plans").await.ok();
}
