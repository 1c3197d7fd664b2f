//! What the Rust client does for an application. The CLI's tests drive the rest of it.

use cairn_client::{
    Client, Method,
    model::{
        PageRequest,
        directory::NewAgent,
        domain::NewFeedback,
        hosting::NewHostCredential,
        memory::NewMemory,
        recall::{BootstrapRequest, RecallRequest},
        space::SpaceName,
    },
};
use serde_json::{Value, json};

use crate::support::Org;

#[tokio::test]
async fn an_application_acts_for_people_and_keeps_its_subjects() {
    let org = Org::new();
    let person = org.with_role("admin");
    let admin = Client::new(&person.url, person.token.clone().unwrap()).unwrap();
    let hosted = NewAgent { name: "bot".into(), hosted: Some(true), ..NewAgent::default() };
    let agent = admin.register_agent(&hosted).await.unwrap();
    let issued =
        admin.issue_agent_credential(agent.id, &NewHostCredential::default()).await.unwrap();
    let app = admin.with_token(issued.token);

    let (name, fact) = ("a/b c+?", |text: &str| NewMemory {
        key: Some("city".into()),
        ..NewMemory::from_text(text)
    });
    app.for_subject(name).store(&fact("I live in Berlin.")).await.unwrap();
    app.for_subject(name).store(&fact("I live in Paris.")).await.unwrap();
    let subject = app.for_subject(name);
    assert!(
        subject
            .recall(&RecallRequest::new("Where do I live?"))
            .await
            .unwrap()
            .context
            .contains("Paris")
    );
    assert_eq!(subject.get_by_key("city", None).await.unwrap().unwrap().revision, 2);
    assert_eq!(subject.bootstrap(&BootstrapRequest::default()).await.unwrap().items.len(), 1);
    let note = subject.keyed(Method::PUT, "/v1/scratchpad/plan").json(&json!({ "value": 1 }));
    subject.send::<Value>(note).await.unwrap();
    assert!(subject.run().await.unwrap().unwrap().mcp_url.unwrap().ends_with(&org.slug));
    assert_eq!(person.get(&format!("/v1/agents/{}/usage", agent.id)).await.ok()["runs"], 1);

    assert_eq!(app.subjects(&PageRequest::default()).await.unwrap().items[0].subject, name);
    assert_eq!(app.export_subject(name, 0).await.unwrap()["memories"][0]["key"], "city");
    // Another process erases them, so this one's run is refused and has to be renewed.
    let again =
        admin.issue_agent_credential(agent.id, &NewHostCredential::default()).await.unwrap();
    admin.with_token(again.token).erase_subject(name).await.unwrap();
    assert!(subject.get_by_key("city", None).await.unwrap().is_none());

    let member = app.for_member(&person.email);
    let thread = json!({ "messages": [{ "role": "user", "text": "Always answer in French." }] });
    member.submit_conversation(&serde_json::from_value(thread).unwrap()).await.unwrap();
    person.indexed().await;
    let kept = admin.in_space(SpaceName::Runtime(Some("bot".into())));
    assert_eq!(
        kept.list(&PageRequest::default()).await.unwrap().items[0].text,
        "Always answer in French."
    );
    assert_eq!(admin.runtime_memory().await.unwrap()[0].agent, "bot");
    admin.erase_runtime_memory("bot").await.unwrap();
    assert!(member.list(&PageRequest::default()).await.unwrap().items.is_empty());

    person.domain("eng", "organization", "Hello.").await;
    person.upload("on-call.md&domain=eng", "# On call\n\nThe pager is red.").await.ok();
    let page = member.read_page("eng", "on-call.md", None).await.unwrap();
    member
        .report_document("eng", page.id, &NewFeedback { text: "It is blue.".into() })
        .await
        .unwrap();
    assert_eq!(
        person.get("/v1/domains/eng/feedback").await.ok()["items"][0]["text"],
        "It is blue."
    );
}
