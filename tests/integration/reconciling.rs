//! Duplicates and contradictions, and who may close what.

use serde_json::{Value, json};

use crate::support::{Api, Org, each};

async fn fact(by: &Api, text: &str) -> String {
    let id = by.remember(text).await;
    by.indexed().await;
    id
}

#[tokio::test]
async fn a_contradiction_closes_or_waits_by_who_said_what() {
    let org = Org::new();
    for (older_by, newer_by, closes) in [
        ("agent", "agent", true),
        ("agent", "person", true),
        ("person", "person", true),
        ("person", "agent", false),
        ("canonical", "person", false),
    ] {
        let ana = org.member();
        let agent = org.agent(&ana, "codex");
        let by = |who| if who == "agent" { &agent } else { &*ana };
        let status = if older_by == "canonical" { "canonical" } else { "active" };
        let older = by(older_by).store(json!({ "text": "I use tabs", "status": status })).await;
        let newer = fact(by(newer_by), "I no longer use tabs").await;

        let case = format!("{older_by}, then {newer_by}");
        if !closes {
            assert_eq!(ana.memory(&older).await["revision"], 1, "{case}");
            let waiting = &ana.queue().await[0];
            assert_eq!(
                (&waiting["memory"]["id"], &waiting["rival"]["id"]),
                (&json!(older), &json!(newer)),
                "{case}"
            );
            ana.decide(&waiting["proposal"]["id"], "approve").await.ok();
            assert_eq!(ana.memory(&newer).await["review"], "reviewed");
        }
        let closed = ana.memory(&older).await;
        assert_eq!(
            (&closed["superseded_by"], &closed["reason"]),
            (&json!(newer), &json!("contradicted")),
            "{case}"
        );
        assert_eq!(ana.recalled("tabs").await, [newer], "{case}");

        ana.undo(&closed).await.ok();
        assert_eq!(ana.run_lifecycle(json!({})).await, [Value::Null; 0], "{case}: an undo holds");
        assert_eq!(ana.recalled("tabs").await.len(), 2, "{case}");
    }
}

#[tokio::test]
async fn a_stale_fact_is_recalled_only_for_its_own_time() {
    let ana = Org::new().member();
    // The later fact arrives first.
    let new = ana
        .store(json!({ "text": "CI moved to Buildkite", "observed_at": "2025-06-10T00:00:00Z" }))
        .await;
    let old = ana
        .store(json!({ "text": "CI runs on Jenkins", "observed_at": "2025-01-10T00:00:00Z" }))
        .await;
    ana.indexed().await;

    assert_eq!(ana.recalled("Where does CI run?").await, [new]);
    let in_march = json!({ "query": "Where does CI run?", "valid_at": "2025-03-01T00:00:00Z" });
    let then = ana.post("/v1/recall", in_march).await.ok();
    assert_eq!(each(&then["items"], "id"), [&old]);
    assert!(then["context"].as_str().unwrap().contains("held until 2025-06-10"));
    assert_eq!(ana.recalled("Where did CI run in March 2025?").await[0], old);
}

#[tokio::test]
async fn what_only_looks_alike_stays_and_no_space_affects_another() {
    let org = Org::new();
    let (ana, ben) = (org.member(), org.member());
    let agent = org.agent(&ana, "codex");
    let texts = [
        "Ana owns billing",
        "Ana reviews search changes",
        "The limit is 30 seconds",
        "The limit is 60 seconds",
        "Heron is enabled",
    ];
    agent.remember_all(&texts).await;
    agent.store(json!({ "text": "Heron is disabled", "workspace": "another" })).await;
    fact(&ben, "Heron is disabled").await;
    agent.indexed().await;

    assert!(ana.listed("").await.iter().all(|memory| memory["revision"] == 1));
    let conflicts: Vec<Value> =
        ana.queue().await.into_iter().filter(|entry| !entry["rival"].is_null()).collect();
    assert_eq!((conflicts.len(), &conflicts[0]["rival"]["text"]), (1, &json!(texts[3])));
    assert!(ben.queue().await.is_empty());

    ana.decide(&conflicts[0]["proposal"]["id"], "reject").await.ok();
    assert!(ana.run_lifecycle(json!({})).await.is_empty(), "it is not asked twice");
    assert_eq!(ana.recalled("limit seconds").await.len(), 2);
}

#[tokio::test]
async fn duplicates_collapse_to_the_newest_or_into_the_reviewed_one() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let copies = agent
        .remember_all(&["Marisol owns the refunds API", "The refunds API is owned by Marisol."])
        .await;
    let reviewed = ana.remember("We deploy with Argo.").await;
    agent.remember_all(&["we deploy with argo"; 40]).await;
    agent.indexed().await;

    assert_eq!(ana.recalled("refunds").await, copies[1..]);
    let recall = ana.recall("argo").await;
    assert_eq!(
        (each(&recall["items"], "id"), &recall["items"][0]["duplicates"]),
        (vec![&*reviewed], &json!([]))
    );
    assert_eq!(
        (ana.memory(&reviewed).await["revision"].as_i64(), ana.listed("").await.len()),
        (Some(1), 43)
    );
    let reports = ana.get("/v1/lifecycle/runs").await.ok();
    assert_eq!(each(&reports["items"], "trigger"), ["write"; 2]);
}

#[tokio::test]
async fn a_rejected_fact_stays_rejected_and_gives_back_what_it_closed() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let good = fact(&agent, "The linter is enabled").await;
    let bad = fact(&agent, "The linter is disabled").await;
    ana.review(&bad, "reject").await.ok();
    assert_eq!(agent.recalled("linter").await, [good.as_str()]);

    let again =
        agent.post("/v1/memories", json!({ "text": "the linter is  disabled." })).await.ok();
    assert_eq!(
        (&again["review"], &again["reason"]),
        (&json!("rejected"), &json!("rejected_before"))
    );
    let reworded = fact(&agent, "Our linter is still disabled").await;
    assert_eq!(ana.memory(&reworded).await["review"], "rejected");
    assert_eq!(agent.recalled("linter").await, [good]);
    assert_eq!(ana.memory(&fact(&ana, "The linter is disabled").await).await["review"], "reviewed");
}

#[tokio::test]
async fn a_fact_opens_again_when_what_closed_it_changes_or_goes() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    let original = fact(&agent, "Vera lives in Madrid.").await;
    let copy = format!("/v1/memories/{}", fact(&agent, "Vera lives in Madrid.").await);
    agent.patch(&copy, json!({ "text": "Bananas are yellow." })).await.ok();
    ana.delete(&format!("{copy}?erase=true")).await.ok();
    assert_eq!(agent.recalled("Vera").await, [original.as_str()]);

    let rival = fact(&agent, "Vera now lives in Lisbon.").await;
    agent.delete(&format!("/v1/memories/{rival}")).await.ok();
    assert_eq!(agent.recalled("Vera").await, [original.as_str()]);
    agent.act(&rival, "restore").await.ok();
    agent.indexed().await;
    assert_eq!(agent.recalled("Vera").await, [rival.as_str()]);
    ana.delete(&format!("/v1/memories/{rival}?erase=true")).await.ok();
    assert_eq!(agent.recalled("Vera").await, [original]);

    let own = fact(&agent, "I prefer green tea.").await;
    let source = agent.converse("c", "I prefer green tea.", "Noted.", false).await;
    ana.post(&format!("/v1/sources/{source}/withdraw"), json!(null)).await.ok();
    assert_eq!(agent.recalled("green tea").await, [own]);
}

#[tokio::test]
async fn an_undo_that_rewords_a_survivor_reopens_its_copies() {
    let org = Org::new();
    let ana = org.member();
    let survivor = ana.remember("The mascot is a quokka.").await;
    let edit = ana
        .patch(&format!("/v1/memories/{survivor}"), json!({ "text": "Builds use Bazel." }))
        .await
        .ok();
    let copy = org.agent(&ana, "codex").remember("Builds use Bazel.").await;
    ana.indexed().await;
    assert_eq!(ana.memory(&copy).await["superseded_by"], survivor);

    ana.undo(&edit).await.ok();
    ana.delete(&format!("/v1/memories/{survivor}?erase=true")).await.ok();
    assert_eq!(ana.recalled("Bazel").await, [copy]);
}

#[tokio::test]
async fn an_agents_edit_of_a_closed_memory_reaches_the_queue() {
    let org = Org::new();
    let ana = org.member();
    let closed = ana.remember("CI runs on Jenkins").await;
    ana.remember("CI moved to Buildkite").await;
    ana.indexed().await;
    assert!(ana.memory(&closed).await["valid_until"].is_string());
    let proposed = org
        .agent(&ana, "codex")
        .patch(&format!("/v1/memories/{closed}"), json!({ "kind": "fix" }))
        .await
        .ok();
    assert_eq!(ana.queue().await[0]["proposal"]["id"], proposed["proposal_id"]);
}
