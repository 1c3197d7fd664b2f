//! Fresh organizations and members on the server under test, made with its `admin` commands.

use std::{path::PathBuf, process::Command, time::Duration};

use anyhow::{Context, Result, ensure};
use cairn_client::{
    Client,
    model::{MemoryId, limits, memory::NewMemory},
};
use clap::Args;
use uuid::Uuid;

const OWNER: &str = "owner@bench.example";

#[derive(Args, Clone)]
pub struct Server {
    /// The running server
    #[arg(long, env = "CAIRN_URL", default_value = "http://127.0.0.1:7411", global = true)]
    pub url: String,
    /// The cairn-server program, for its admin commands [default: the one beside this program]
    #[arg(long, global = true)]
    pub server_program: Option<PathBuf>,
    /// Settings for it, beyond this program's environment.
    #[arg(skip)]
    pub settings: Vec<(&'static str, String)>,
}

pub struct Organization<'a> {
    server: &'a Server,
    pub slug: String,
}

pub struct Member {
    pub token: String,
    pub client: Client,
}

impl Server {
    pub fn new_organization(&self) -> Result<Organization<'_>> {
        let slug = format!("bench-{}", unique());
        self.admin(&["create-org", &slug, "--owner", OWNER])?;
        Ok(Organization { server: self, slug })
    }

    pub fn command(&self) -> Result<Command> {
        let mut command = Command::new(match &self.server_program {
            Some(program) => program.clone(),
            None => std::env::current_exe()?.with_file_name("cairn-server"),
        });
        command.envs(self.settings.clone());
        Ok(command)
    }

    pub fn admin(&self, arguments: &[&str]) -> Result<String> {
        let mut command = self.command()?;
        let output = command.arg("admin").args(arguments).output().with_context(|| {
            format!(
                "cannot run {}; build it, or pass --server-program",
                command.get_program().display()
            )
        })?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }
}

impl Organization<'_> {
    /// In person, as erasing needs.
    pub fn owner(&self) -> Result<Member> {
        Member::new(self.server, self.server.admin(&["create-token", &self.slug, OWNER])?)
    }

    pub fn agent_of_owner(&self, agent: &str) -> Result<Member> {
        let token = self.server.admin(&["create-token", &self.slug, OWNER, "--agent", agent])?;
        Member::new(self.server, token)
    }

    /// A new member, acting through an agent.
    pub fn new_member(&self) -> Result<Member> {
        let email = format!("{}@bench.example", unique());
        self.server.admin(&["add-member", &self.slug, &email])?;
        let token = self.server.admin(&["create-token", &self.slug, &email, "--agent", "bench"])?;
        Member::new(self.server, token)
    }
}

impl Member {
    pub fn new(server: &Server, token: String) -> Result<Self> {
        Ok(Self { client: Client::new(&server.url, &token)?, token })
    }

    pub async fn store(&self, memories: &[NewMemory]) -> Result<Vec<MemoryId>> {
        let mut ids = Vec::with_capacity(memories.len());
        for batch in memories.chunks(limits::BATCH_ITEMS) {
            ids.extend(self.client.store_batch(batch).await?.into_iter().map(|memory| memory.id));
        }
        Ok(ids)
    }

    pub async fn wait_until_indexed(&self) -> Result<()> {
        loop {
            let indexing = self.client.indexing().await?;
            ensure!(indexing.failed == 0, "{} passages could not be embedded", indexing.failed);
            if indexing.pending == 0 {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

fn unique() -> String {
    Uuid::new_v4().simple().to_string()[..10].to_owned()
}
