//! Operator commands. Results go to stdout, and everything else to stderr.

use std::sync::Arc;

use anyhow::Result;
use cairn_core::{
    CredentialId,
    directory::{NewCredential, Role},
};
use cairn_identity::Identity;
use cairn_memory::Memories;
use cairn_policy::Policy;
use cairn_store::Store;
use chrono::Utc;
use clap::Subcommand;

use crate::{
    database::{self, Database, Purpose},
    settings::Storage,
};

#[derive(Subcommand)]
pub enum Command {
    /// Print the database's URL, for psql and pg_dump
    DatabaseUrl {
        #[arg(long, default_value = "backup")]
        role: Purpose,
    },
    #[command(flatten)]
    Tenants(TenantCommand),
}

#[derive(Subcommand)]
pub enum TenantCommand {
    /// Create an organization with its first owner
    CreateOrg {
        slug: String,
        #[arg(long, value_name = "EMAIL")]
        owner: String,
    },
    /// List the organizations
    ListOrgs,
    /// Add a member to an organization
    AddMember {
        slug: String,
        email: String,
        /// owner, admin or member
        #[arg(long, default_value = "member")]
        role: Role,
    },
    /// Issue a token to a member, and print it
    CreateToken {
        slug: String,
        email: String,
        /// Make it an agent's token, and register the agent if it is new
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// A note on where it is used
        #[arg(long)]
        name: Option<String>,
        #[arg(long)]
        read_only: bool,
        /// [default: 90]
        #[arg(long, value_name = "DAYS")]
        expires_in_days: Option<u32>,
    },
    /// List a member's tokens
    ListTokens { slug: String, email: String },
    /// Revoke a token by the id that list-tokens shows
    RevokeToken { slug: String, id: CredentialId },
    /// Queue all failed background jobs again
    RetryJobs,
}

pub async fn run(storage: &Storage, command: Command) -> Result<()> {
    match command {
        Command::DatabaseUrl { role } => println!("{}", database::url(storage, role)?),
        Command::Tenants(command) => {
            let database = Database::reach(storage).await?;
            let store = Store::connect(&database.runtime_url, 2).await?;
            let outcome = manage(&store, command).await;
            store.close().await;
            outcome?;
        }
    }
    Ok(())
}

async fn manage(store: &Store, command: TenantCommand) -> Result<()> {
    let identity = Identity::new(store.clone(), Arc::new(Policy::load().await?));
    match command {
        TenantCommand::CreateOrg { slug, owner } => {
            println!("{}", identity.create_organization(&slug, &owner).await?.id);
        }
        TenantCommand::ListOrgs => {
            for organization in identity.organizations().await? {
                println!("{}\t{}", organization.id, organization.slug);
            }
        }
        TenantCommand::AddMember { slug, email, role } => {
            let operator = identity.operator(&slug).await?;
            println!("{}", identity.add_member(&operator, &email, role).await?.id);
        }
        TenantCommand::CreateToken { slug, email, agent, name, read_only, expires_in_days } => {
            let operator = identity.operator(&slug).await?;
            let member = identity.member_by_email(&operator, &email).await?;
            let new = NewCredential { agent, name, read_only, expires_in_days };
            println!("{}", identity.issue_credential(&operator, member.id, new).await?.token);
        }
        TenantCommand::ListTokens { slug, email } => {
            let operator = identity.operator(&slug).await?;
            let member = identity.member_by_email(&operator, &email).await?;
            for token in identity.credentials(&operator, member.id).await? {
                let state = match token.revoked_at {
                    Some(_) => "revoked".to_owned(),
                    None if token.expires_at <= Utc::now() => "expired".to_owned(),
                    None => format!("expires {}", token.expires_at.date_naive()),
                };
                let holder = token.agent.as_deref().unwrap_or("(person)");
                let used = token
                    .last_used_at
                    .map_or("never used".into(), |at| format!("used {}", at.date_naive()));
                println!(
                    "{}\t{holder}\t{state}\t{used}\t{}",
                    token.id,
                    token.name.unwrap_or_default()
                );
            }
        }
        TenantCommand::RevokeToken { slug, id } => {
            identity.revoke_credential(&identity.operator(&slug).await?, id).await?;
            eprintln!("Revoked.");
        }
        TenantCommand::RetryJobs => {
            eprintln!("Queued {} jobs again.", Memories::retry_all_failed_jobs(store).await?);
        }
    }
    Ok(())
}
