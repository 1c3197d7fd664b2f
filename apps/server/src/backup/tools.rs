//! Runs `pg_dump` and `pg_restore`.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    path::PathBuf,
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use tempfile::NamedTempFile;
use tokio::{
    process::{Child, Command},
    task::spawn_blocking,
};
use url::Url;

use crate::settings::Storage;

/// A dump names no role, so that it fits a database whose roles have other names.
const PORTABLE: [&str; 3] = ["--no-owner", "--no-privileges", "--no-comments"];

/// The dump goes through a pipe, so that one which is to be encrypted never lies on a disk in the clear.
pub async fn dump(
    storage: &Storage,
    major: i32,
    url: &str,
    keep: impl FnOnce(File) -> Result<()> + Send + 'static,
) -> Result<()> {
    let mut command = Command::new(find(storage, "pg_dump", major).await?);
    let mut child = spawn(connecting(&mut command, url)?.arg("--format=custom"))?;
    let dump = File::from(child.stdout.take().context("pg_dump has no output")?.into_owned_fd()?);
    let (kept, ended) = tokio::join!(spawn_blocking(|| keep(dump)), finish(child));
    kept?.and(ended).map(drop)
}

/// All or nothing. Vector indexes are left to the workers, who know which kind this pgvector can keep sound,
/// and extensions to the database that takes the dump, which has pgvector already and may or may not have Citus.
pub async fn restore(
    storage: &Storage,
    major: i32,
    url: &str,
    open_dump: impl Fn() -> Result<Box<dyn Read + Send>>,
) -> Result<()> {
    let program = find(storage, "pg_restore", major).await?;
    let contents = feed(Command::new(&program).arg("--list"), open_dump()?).await?;
    let is_left_out = |line: &&str| {
        line.contains(" EXTENSION - ")
            || (line.contains(" INDEX ")
                && [" hnsw_", " near_"].iter().any(|name| line.contains(name)))
    };
    let mut wanted = NamedTempFile::new().context("cannot make a temporary file")?;
    contents
        .lines()
        .filter(|line| !is_left_out(line))
        .try_for_each(|line| writeln!(wanted, "{line}"))?;

    let mut command = Command::new(program);
    connecting(&mut command, url)?.args(["--single-transaction", "--use-list"]).arg(wanted.path());
    feed(&mut command, open_dump()?).await.map(drop)
}

/// The password goes by the environment, since other users can read a command line.
fn connecting<'a>(command: &'a mut Command, url: &str) -> Result<&'a mut Command> {
    let mut url = Url::parse(url)?;
    if let Some(password) = url.password() {
        command.env("PGPASSWORD", &*percent_decode_str(password).decode_utf8()?);
        let _ = url.set_password(None);
    }
    Ok(command.args(PORTABLE).args(["--no-password", "--dbname", url.as_str()]))
}

/// The system's program if it is of this major version, and else one that Cairn installs.
async fn find(storage: &Storage, name: &str, major: i32) -> Result<PathBuf> {
    let version = Command::new(name).arg("--version").output().await.map(|output| output.stdout);
    if String::from_utf8_lossy(&version.unwrap_or_default()).contains(&format!(") {major}.")) {
        return Ok(name.into());
    }
    let programs = crate::database::programs(storage, major.unsigned_abs()).await;
    Ok(programs
        .with_context(|| format!("this needs {name} of Postgres {major} on the PATH"))?
        .join(name))
}

/// Returns what the program prints. It need not read all of its input.
async fn feed(command: &mut Command, mut input: Box<dyn Read + Send>) -> Result<String> {
    let mut child = spawn(command.stdin(Stdio::piped()))?;
    let mut pipe =
        File::from(child.stdin.take().context("pg_restore has no input")?.into_owned_fd()?);
    let (fed, printed) =
        tokio::join!(spawn_blocking(move || io::copy(&mut input, &mut pipe)), finish(child));
    match fed? {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot read the dump")
        }
        _ => printed,
    }
}

fn spawn(command: &mut Command) -> Result<Child> {
    let program = command.as_std().get_program().display().to_string();
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot run {program}"))
}

async fn finish(child: Child) -> Result<String> {
    let output = child.wait_with_output().await?;
    ensure!(
        output.status.success(),
        "{} ({})",
        String::from_utf8_lossy(&output.stderr).trim(),
        output.status
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
