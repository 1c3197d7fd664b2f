//! How long the `cairn` program takes to sync a folder and to migrate from claude-mem.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::Value;

use crate::{datasets, tenant::Server};

#[derive(Args)]
pub struct Options {
    /// A data set, whose turns are mixed into the files and records
    data: PathBuf,
    #[arg(long, default_value_t = 5000)]
    files: usize,
    #[arg(long, default_value_t = 50_000)]
    records: usize,
}

pub fn run(server: &Server, options: &Options) -> Result<()> {
    let conversations = datasets::read(&options.data)?;
    let lines: Vec<String> = conversations
        .iter()
        .flat_map(|one| &one.memories)
        .map(|turn| turn.text.replace('\n', " "))
        .collect();
    let scratch = tempfile::tempdir()?;
    let in_new_organization = |commands: &[&[&str]]| -> Result<()> {
        let organization = server.new_organization()?;
        let token = server.admin(&["create-token", &organization.slug, "owner@bench.example"])?;
        commands
            .iter()
            .try_for_each(|arguments| time(server, &token, scratch.path(), arguments))?;
        // Or embedding these would slow what is measured next.
        server.admin(&["erase-org", &organization.slug, "--confirm", &organization.slug]).map(drop)
    };
    for share in [10, 1] {
        let (folder, database) = (
            format!("{}-files", options.files / share),
            format!("{}-records.db", options.records / share),
        );
        fs::create_dir(scratch.path().join(&folder))?;
        for number in 0..options.files / share {
            let paragraphs: Vec<&str> =
                (1..=10).map(|step| lines[number * step * 31 % lines.len()].as_str()).collect();
            fs::write(
                scratch.path().join(format!("{folder}/{number}.md")),
                format!("# Note {number}\n\n{}", paragraphs.join("\n\n")),
            )?;
        }
        in_new_organization(&[&["sync", &folder][..]; 2])?;

        let mut maker = Command::new("python3");
        maker.args([
            "-c",
            include_str!("../peers/make_claude_mem.py"),
            &database,
            &(options.records / share).to_string(),
        ]);
        let mut maker = maker.current_dir(scratch.path()).stdin(Stdio::piped()).spawn()?;
        maker.stdin.take().context("no stdin")?.write_all(lines.join("\n").as_bytes())?;
        ensure!(maker.wait()?.success(), "cannot make the database");
        in_new_organization(&[&["migrate", "claude-mem", "run", "--db", &database][..]; 2])?;
    }
    Ok(())
}

fn time(server: &Server, token: &str, folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new(env::current_exe()?.with_file_name("cairn"));
    command.args(arguments).arg("--json").current_dir(folder).stdout(Stdio::piped());
    command.env("CAIRN_HOME", folder).env("CAIRN_URL", &server.url).env("CAIRN_TOKEN", token);
    let (started, mut child, mut peak) =
        (Instant::now(), command.spawn().context("cannot run cairn; build it")?, 0);
    while child.try_wait()?.is_none() {
        peak = peak.max(crate::process::peak_megabytes(child.id()).unwrap_or_default());
        thread::sleep(Duration::from_millis(10));
    }
    let seconds = started.elapsed().as_secs_f64();
    let report: Value =
        serde_json::from_slice(&child.wait_with_output()?.stdout).context("cairn failed")?;
    let counts = report.get("records").unwrap_or(&report);
    let stored = counts.get("new").unwrap_or(&counts["added"]);
    println!(
        "{}: {seconds:.2} s and {peak} MB; {stored} stored, {} unchanged",
        arguments.join(" "),
        counts["unchanged"]
    );
    Ok(())
}
