//! Runs `pg_dump` and `pg_restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use tokio::process::Command;
use url::Url;

use crate::settings::Storage;

/// A dump names no role, so that it fits a database whose roles have other names.
const PORTABLE: [&str; 3] = ["--no-owner", "--no-privileges", "--no-comments"];

pub async fn dump(storage: &Storage, major: i32, url: &str, to: &Path) -> Result<()> {
    let mut command = command(storage, "pg_dump", major, url).await?;
    run(command.args(["--format=custom", "--file"]).arg(to)).await
}

/// All or nothing.
pub async fn restore(storage: &Storage, major: i32, url: &str, from: &Path) -> Result<()> {
    let mut command = command(storage, "pg_restore", major, url).await?;
    run(command.args(["--single-transaction", "--"]).arg(from)).await
}

/// The password goes by the environment, since other users can read a command line.
async fn command(storage: &Storage, name: &str, major: i32, url: &str) -> Result<Command> {
    let (mut command, mut url) =
        (Command::new(find(storage, name, major).await?), Url::parse(url)?);
    if let Some(password) = url.password() {
        command.env("PGPASSWORD", &*percent_decode_str(password).decode_utf8()?);
        let _ = url.set_password(None);
    }
    command.args(PORTABLE).args(["--no-password", "--dbname", url.as_str()]).kill_on_drop(true);
    Ok(command)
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

async fn run(command: &mut Command) -> Result<()> {
    let program = command.as_std().get_program().display().to_string();
    let output = command.output().await.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
