use serde_json::{Value, json};

use crate::support::{Api, Org, each};

fn path(from: &str, relation: &str, to: &str) -> String {
    format!("/v1/memories/{from}/links/{relation}/{to}")
}

async fn within_hops(api: &Api, hops: u32) -> Vec<String> {
    let recall = api.post("/v1/recall", json!({ "query": "checkout outage", "graph_hops": hops }));
    each(&recall.await.ok()["items"], "id").into_iter().map(Into::into).collect()
}

#[tokio::test]
async fn recall_follows_links_as_far_as_it_is_asked() {
    let ana = Org::new().member();
    let ids = ana
        .remember_all(&[
            "The checkout outage lasted an hour.",
            "A squirrel chewed a fibre.",
            "Oaks grow beside that trench.",
            "Bananas are yellow.",
        ])
        .await;
    ana.indexed().await;
    for (from, to) in [(0, 1), (2, 1), (1, 0)] {
        ana.put(&path(&ids[from], "relates_to", &ids[to]), Value::Null).await.ok();
    }
    for (hops, reached) in [(0, 1), (1, 2), (2, 3), (3, 3)] {
        assert_eq!(within_hops(&ana, hops).await, ids[..reached], "{hops} hops");
    }

    ana.delete(&format!("/v1/memories/{}", ids[1])).await.ok();
    assert_eq!(within_hops(&ana, 3).await, ids[..1], "no path leads through what is forgotten");
    assert_eq!(ana.get(&format!("/v1/memories/{}/links", ids[0])).await.ok()["items"], json!([]));
    ana.post("/v1/recall", json!({ "query": "x", "graph_hops": 4 }))
        .await
        .refused(422, "invalid_field");
}

#[tokio::test]
async fn a_link_is_made_once_within_one_space_and_kept_from_agents() {
    let org = Org::new();
    let (ana, ben) = (org.member(), org.member());
    let ids = ana.remember_all(&["One.", "Two."]).await;
    let link = path(&ids[0], "Part_Of", &ids[1]);

    let made = ana.put(&link, Value::Null).await.ok();
    assert_eq!(ana.put(&link, Value::Null).await.ok(), made);
    assert_eq!(made["relation"], "part_of");
    assert_eq!(
        ana.get(&format!("/v1/memories/{}/links", ids[1])).await.ok()["items"],
        json!([made])
    );
    ana.put(&path(&ids[0], "part_of", &ids[0]), Value::Null).await.refused(422, "invalid_field");
    let bens = ben.remember("Three.").await;
    ana.put(&path(&ids[0], "part_of", &bens), Value::Null).await.refused(404, "not_found");

    org.agent(&ana, "codex").delete(&link).await.refused(403, "person_only");
    ana.delete(&link).await.ok();
    ana.delete(&link).await.refused(404, "not_found");
}
