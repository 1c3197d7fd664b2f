use serde_json::{Value, json};

use crate::support::{Launch, Org, mock::Embeddings, node::Provider};

const OLD: &str = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
const NEW: &str = "bmV3IG1hc3RlciBrZXkgb2YgMzIgYnl0ZXMgbG9uZyE=";

#[tokio::test]
async fn secrets_are_encrypted_and_survive_a_change_of_master_key() {
    let (embeddings, provider) = (Embeddings::start(), Provider::start());
    let launch = embeddings
        .serving(Launch::with_own_database().await)
        .set("CAIRN_ALLOW_PRIVATE_NETWORKS", "127.0.0.1");
    let with_keys = |keys: &str| launch.clone().set("CAIRN_MASTER_KEY", keys);
    let server = with_keys(OLD).start();
    let admin = Org::on(&server).with_role("admin");
    admin.put("/v1/organization/sso", provider.settings()).await.ok();
    admin.domain("plans", "restricted", "The plan.").await;
    let selection = admin.post("/v1/domains/plans/selections", Value::Null).await.ok()["selection"]
        .as_str()
        .unwrap()
        .to_owned();
    let mut database = server.superuser().await;
    let mut stored_secret = async || -> Vec<u8> {
        sqlx::query_scalar("SELECT client_secret FROM identity_providers")
            .fetch_one(&mut database)
            .await
            .unwrap()
    };
    let before = stored_secret().await;
    assert!(
        before.starts_with(&1_i32.to_be_bytes())
            && !String::from_utf8_lossy(&before).contains("provider-secret")
    );
    drop(server);

    assert!(with_keys(NEW).refusal(&["up"]).contains("not the master key"));
    assert!(with_keys("").refusal(&["up"]).contains("not the master key"));
    assert!(with_keys("hunter2").refusal(&["up"]).contains("32 bytes"));
    with_keys(&format!("{NEW},{OLD}")).admin(&["rotate-keys"]);
    assert!(stored_secret().await.starts_with(&2_i32.to_be_bytes()));
    // This one has to decrypt the secret, with the old master key gone.
    with_keys(NEW).admin(&["rotate-keys"]);

    let server = with_keys(NEW).start();
    let admin = admin.at(&server.url);
    admin
        .post(&format!("/v1/knowledge/search?selection={selection}"), json!({ "query": "plan" }))
        .await
        .ok();
    assert_eq!(admin.post("/v1/audit/verify", json!({})).await.ok()["intact"], true);
}

#[tokio::test]
async fn a_generated_master_key_is_rotated_beside_the_running_server() {
    let embeddings = Embeddings::start();
    let server = embeddings.serving(Launch::with_own_database().await).start();
    let admin = Org::on(&server).with_role("admin");
    server.launch.admin(&["rotate-keys", "--new-master-key"]);

    let file = server.launch.scratch().join("data/keys/master.key");
    let keys = std::fs::read_to_string(&file).unwrap();
    assert_eq!(keys.lines().count(), 2);
    std::fs::write(&file, keys.lines().next().unwrap()).unwrap();
    assert_eq!(admin.post("/v1/audit/verify", json!({})).await.ok()["intact"], true);
}
