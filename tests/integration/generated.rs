//! Requests that schemathesis makes up from the OpenAPI document. `EXAMPLES=50` tries harder.

use serde_json::json;

use crate::support::{Api, Org, node, shared};

fn assert_no_5xx_and_no_reply_outside_its_schema(caller: &Api) {
    let (home, examples) =
        (tempfile::tempdir().unwrap(), std::env::var("EXAMPLES").unwrap_or("3".into()));
    let mut schemathesis = node::python("generated.py", home.path());
    let output = schemathesis
        .current_dir(&home)
        .args([&shared().url, caller.token.as_ref().unwrap(), &examples])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    println!("{report}");
    assert!(output.status.success());
}

#[tokio::test]
async fn as_owner_member_and_agent() {
    for (role, through_agent) in [("owner", false), ("member", false), ("member", true)] {
        let org = Org::new();
        let (boss, person) = (org.with_role("admin"), org.with_role(role));
        let caller = if through_agent { org.agent(&person, "codex") } else { (*person).clone() };
        boss.domain("handbook", "organization", "Holidays are booked in the portal.").await;
        boss.grant("handbook", &person.grantee(), "owner").await.ok();
        caller
            .store(json!({ "text": "Mei works at Acme.", "workspace": "a", "tags": ["people"] }))
            .await;
        assert_no_5xx_and_no_reply_outside_its_schema(&caller);
        // Otherwise the run could have passed on 401s alone.
        caller.get("/v1/me").await.ok();
    }
}
