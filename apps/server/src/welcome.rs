//! What a start prints. The first one also creates an organization.

use anyhow::Result;
use cairn_core::{
    Error,
    directory::{NewCredential, NewOrganization},
};
use cairn_identity::Identity;
use url::Url;

use crate::settings::{Role, ServeSettings};

pub async fn print(
    identity: &Identity,
    settings: &ServeSettings,
    listening: &Url,
    url: &str,
) -> Result<()> {
    if settings.role != Role::Worker && identity.tenants.all().await?.is_empty() {
        match first_run(identity, settings, url).await {
            // Another replica got there first.
            Err(Error::Conflict { .. }) => {}
            outcome => outcome?,
        }
    }
    if settings.role != Role::Worker {
        println!("Console:       {url}");
        println!("API reference: {url}/docs");
        println!("New tokens:    cairn-server admin create-token SLUG EMAIL [--agent NAME]");
    }
    println!("Cairn is listening on {}", listening.as_str().trim_end_matches('/'));
    Ok(())
}

async fn first_run(identity: &Identity, settings: &ServeSettings, url: &str) -> Result<(), Error> {
    let new = NewOrganization { slug: settings.first_org.clone(), name: None };
    let slug = identity.tenants.create_organization(new, &settings.first_owner).await?.slug;
    let operator = identity.tenants.operator(&slug).await?;
    let owner = identity.directory.member_by_email(&operator, &settings.first_owner).await?;
    let issue = async |agent: Option<&str>| {
        let new = NewCredential {
            member: Some(owner.id),
            agent: agent.map(Into::into),
            name: Some("first run".into()),
            ..NewCredential::default()
        };
        identity.directory.issue_credential(&operator, new).await.map(|issued| issued.token)
    };
    let (own_token, agent_token) = (issue(None).await?, issue(Some("claude-code")).await?);
    let email = &owner.email;
    let link = identity.directory.recover(&operator, email).await?.url;

    println!(
        r#"
Created the organization "{slug}", owned by {email}.
What follows is shown this once. The link lasts 7 days, and the tokens 90.

Open the console and set your password, with this one-time link:

  {link}

Store a memory, and recall it:

  curl {url}/v1/memories -H 'Authorization: Bearer {own_token}' -H 'Content-Type: application/json' -d '{{"text": "Deploys freeze on Fridays."}}'

  curl {url}/v1/recall -H 'Authorization: Bearer {own_token}' -H 'Content-Type: application/json' -d '{{"query": "When can I deploy?"}}'

Give Claude Code the same memory (any MCP client takes this URL and header):

  claude mcp add --transport http --scope user cairn {url}/mcp/{slug} --header 'Authorization: Bearer {agent_token}'
"#
    );
    Ok(())
}
