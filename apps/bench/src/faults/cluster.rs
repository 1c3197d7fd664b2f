//! Two API servers and two workers on one Postgres, in a scratch folder.

use std::{
    fs::{self, File},
    io::{Seek, SeekFrom},
    net::TcpListener,
    path::{Path, PathBuf},
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use nix::{
    errno::Errno,
    fcntl::posix_fallocate,
    sys::{
        signal::{Signal, kill},
        statvfs::statvfs,
    },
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
    data: TempDir,
    _logs: TempDir,
}

impl Cluster {
    /// The database goes in a folder under `disk`.
    pub async fn start(program: &Server, disk: &Path) -> Result<Self> {
        let (data, logs) = (tempfile::tempdir_in(disk)?, tempfile::tempdir()?);
        let (data_dir, provider) = (data.path().join("data"), Provider::start().await?);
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
                ("CAIRN_JUDGE_MODEL", "none".into()),
                ("CAIRN_LOG", "error".into()),
            ];
            Process::start(server, logs.path().join(format!("{name}.log"))).await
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
            data,
            _logs: logs,
        })
    }

    pub async fn superuser(&self) -> sqlx::Result<PgConnection> {
        PgConnection::connect(&self.superuser_url).await
    }

    /// Returns once another Postgres takes connections.
    pub async fn restart_postgres(&self, signal: Signal) -> Result<()> {
        let lock_file = self.data.path().join("data/postgres/postmaster.pid");
        let pid = || fs::read_to_string(&lock_file).ok()?.lines().next()?.parse().ok();
        let old = pid().context("Postgres is not running")?;
        kill(Pid::from_raw(old), signal)?;
        let is_back =
            async || Ok(pid().is_some_and(|new| new != old) && self.superuser().await.is_ok());
        wait_until(is_back).await.context("Postgres did not come back")
    }

    /// Leaves no room on the database's disk until what it returns is dropped.
    pub fn fill_disk(&self) -> Result<File> {
        let mut ballast = tempfile::tempfile_in(self.data.path())?;
        let disk = statvfs(self.data.path())?;
        let mut step = disk.blocks_free() * disk.fragment_size();
        while step >= disk.fragment_size() {
            let end = ballast.seek(SeekFrom::End(0))?;
            match posix_fallocate(&ballast, end.try_into()?, step.try_into()?) {
                Err(Errno::ENOSPC) => step /= 2,
                outcome => outcome?,
            }
        }
        Ok(ballast)
    }

    /// Migrates with `program`, and then puts that in the place of one process after another.
    pub async fn upgrade(&mut self, program: &Server) -> Result<()> {
        let owner_url = self.host.server.admin(&["database-url", "--role", "owner"])?;
        let settings = self.workers[0].server.settings.clone();
        let mut migrate = Server { settings, ..program.clone() }.command()?;
        migrate.arg("migrate").env("CAIRN_MIGRATION_DATABASE_URL", owner_url);
        let migrated = tokio::process::Command::from(migrate).output().await?;
        ensure!(migrated.status.success(), "{}", String::from_utf8_lossy(&migrated.stderr));
        for process in self.apis.iter_mut().chain(&mut self.workers).chain([&mut self.host]) {
            process.server.server_program.clone_from(&program.server_program);
            process.restart().await?;
        }
        Ok(())
    }

    /// The last errors that each process has logged.
    pub fn errors(&self) -> String {
        self.apis.iter().chain(&self.workers).chain([&self.host]).map(Process::log_tail).collect()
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
        process.become_ready().await.map(|()| process)
    }

    /// As an operator would, so that it finishes what it has begun.
    async fn restart(&mut self) -> Result<()> {
        kill(Pid::from_raw(self.child.id().cast_signed()), Signal::SIGTERM)?;
        wait_until(async || Ok(self.child.try_wait()?.is_some())).await?;
        self.child = spawn(&self.server, &self.log)?;
        self.become_ready().await
    }

    async fn become_ready(&mut self) -> Result<()> {
        let (http, url) = (reqwest::Client::new(), format!("{}/readyz", self.server.url));
        let is_ready = async || {
            ensure!(
                self.child.try_wait()?.is_none(),
                "a server did not start:\n{}",
                self.log_tail()
            );
            Ok(http.get(&url).send().await.is_ok_and(|reply| reply.status().is_success()))
        };
        wait_until(is_ready).await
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
