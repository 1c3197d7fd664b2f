//! Two API servers and two workers on one Postgres, in a scratch folder.

use std::{
    fs::{self, File},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;
use url::Url;

use super::outside::{Network, Provider};
use crate::tenant::Server;

/// The first start may have to install Postgres.
const LONGEST_WAIT: Duration = Duration::from_mins(10);

/// Fields drop in order: Postgres stops after its clients, and before its folder goes.
pub struct Cluster {
    pub apis: [Process; 2],
    pub workers: [Process; 2],
    /// Runs the embedded Postgres and starts it again when it dies. It gets no requests or jobs.
    pub host: Process,
    pub network: Network,
    pub provider: Provider,
    superuser_url: String,
    scratch: TempDir,
}

impl Cluster {
    pub async fn start(program: &Server) -> Result<Self> {
        let (scratch, provider) = (tempfile::tempdir()?, Provider::start().await?);
        let data_dir = scratch.path().join("data");
        let start = async |name: &str, role: &str, database_url: &str| {
            let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
            let mut server = program.clone();
            server.url = format!("http://{address}");
            server.settings = vec![
                ("CAIRN_ROLE", role.into()),
                ("CAIRN_LISTEN", address.to_string()),
                ("CAIRN_DATA_DIR", data_dir.display().to_string()),
                ("CAIRN_DATABASE_URL", database_url.into()),
                ("CAIRN_MIGRATION_DATABASE_URL", String::new()),
                ("CAIRN_REPLICA_DATABASE_URL", String::new()),
                ("CAIRN_RATE_LIMIT", "0".into()),
                ("CAIRN_EMBEDDING_PROVIDER", "openai".into()),
                ("CAIRN_EMBEDDING_URL", provider.url.clone()),
                ("CAIRN_EMBEDDING_MODEL", "words".into()),
                ("CAIRN_TAG_MODEL", "none".into()),
                ("CAIRN_LOG", "error".into()),
            ];
            Process::start(server, scratch.path().join(format!("{name}.log"))).await
        };

        let mut host = start("host", "api", "").await?;
        host.stop_by = Signal::SIGTERM;
        let network = Network::to(data_dir.join("postgres/.s.PGSQL.5432")).await?;
        let mut url: Url = host.server.admin(&["database-url", "--role", "runtime"])?.parse()?;
        url.set_query(None);
        url.set_port(Some(network.port)).ok().context("the database's URL takes no port")?;
        let url = url.as_str();
        Ok(Self {
            apis: [start("api-1", "api", url).await?, start("api-2", "api", url).await?],
            workers: [
                start("worker-1", "worker", url).await?,
                start("worker-2", "worker", url).await?,
            ],
            superuser_url: host.server.admin(&["database-url"])?,
            host,
            network,
            provider,
            scratch,
        })
    }

    pub async fn superuser(&self) -> sqlx::Result<PgConnection> {
        PgConnection::connect(&self.superuser_url).await
    }

    /// Returns once another Postgres takes connections.
    pub async fn restart_postgres(&self, signal: Signal) -> Result<()> {
        let lock_file = self.scratch.path().join("data/postgres/postmaster.pid");
        let pid = || fs::read_to_string(&lock_file).ok()?.lines().next()?.parse().ok();
        let old = pid().context("Postgres is not running")?;
        kill(Pid::from_raw(old), signal)?;
        let is_back =
            async || Ok(pid().is_some_and(|new| new != old) && self.superuser().await.is_ok());
        wait_until(is_back).await.context("Postgres did not come back")
    }

    /// The last errors that each process has logged.
    pub fn errors(&self) -> String {
        self.apis.iter().chain(&self.workers).map(Process::log_tail).collect()
    }
}

pub struct Process {
    pub server: Server,
    child: Child,
    log: PathBuf,
    stop_by: Signal,
}

impl Process {
    async fn start(server: Server, log: PathBuf) -> Result<Self> {
        let mut process =
            Self { child: spawn(&server, &log)?, server, log, stop_by: Signal::SIGKILL };
        let (http, url) = (reqwest::Client::new(), format!("{}/readyz", process.server.url));
        let is_ready = async || {
            ensure!(
                process.child.try_wait()?.is_none(),
                "a server did not start:\n{}",
                process.log_tail()
            );
            Ok(http.get(&url).send().await.is_ok_and(|reply| reply.status().is_success()))
        };
        wait_until(is_ready).await?;
        Ok(process)
    }

    /// Returns as soon as its successor is launched.
    pub async fn kill_for(&mut self, pause: Duration) -> Result<()> {
        self.child.kill()?;
        self.child.wait()?;
        tokio::time::sleep(pause).await;
        self.child = spawn(&self.server, &self.log)?;
        Ok(())
    }

    fn log_tail(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        log.split_inclusive('\n').rev().take(10).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = kill(Pid::from_raw(self.child.id().cast_signed()), self.stop_by);
            let _ = self.child.wait();
        }
    }
}

fn spawn(server: &Server, log: &Path) -> Result<Child> {
    let log = File::options().create(true).append(true).open(log)?;
    server
        .command()?
        .arg("up")
        .stdout(Stdio::null())
        .stderr(log)
        .spawn()
        .context("cannot run cairn-server")
}

pub async fn wait_until(mut holds: impl AsyncFnMut() -> Result<bool>) -> Result<()> {
    let started = Instant::now();
    while !holds().await? {
        ensure!(started.elapsed() < LONGEST_WAIT, "gave up after {LONGEST_WAIT:?}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}
