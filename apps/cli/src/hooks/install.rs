//! Adds Cairn to an agent's settings, takes it out, or prints them for a fleet. No token is written there.

use std::{
    env,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};

use super::{BOTH_CAPTURE, claude_mem_is_on, settings_file};
use crate::{
    account::{Account, explicit_token},
    commands::login::connect_agents,
    output::note,
    platform::Platform,
};

const EVENTS: [&str; 3] = ["SessionStart", "UserPromptSubmit", "Stop"];
/// Both platforms count in seconds. A hook ends itself within one.
const TIMEOUT_SECONDS: u32 = 5;

#[derive(Args)]
pub struct Install {
    /// [default: both]
    #[arg(long)]
    platform: Option<Platform>,
    /// Change nothing, and print the settings for an administrator to deploy
    #[arg(long)]
    managed: bool,
}

/// How an agent is to start cairn.
struct Program {
    path: String,
    options: Vec<String>,
}

impl Install {
    pub async fn run(self, account: &mut Account) -> Result<()> {
        if self.managed {
            return print_managed(&platforms(self.platform));
        }
        let program = Program::this(account)?;
        change(self.platform, Some(&program))?;
        if account.login.credentials.is_empty() && explicit_token().is_some() {
            // Hooks should not need a person's token in their environment.
            let given = account.person()?;
            if given.me().await.is_ok_and(|me| me.agent.is_none()) {
                connect_agents(account, &given).await?;
            }
        }
        for platform in platforms(self.platform) {
            if claude_mem_is_on(platform) {
                note(format_args!("{}: {BOTH_CAPTURE}.", platform.name()));
            }
            if !account.has_agent(platform) {
                note(format_args!("{} has no credential yet; run `cairn login`.", platform.name()));
            }
        }
        Ok(())
    }
}

pub fn uninstall(platform: Option<Platform>) -> Result<()> {
    change(platform, None)
}

pub fn are_installed(platform: Platform) -> Result<bool> {
    let [hooks, _] = platform.files()?;
    Ok(settings_file::read(&hooks)?.lines().any(settings_file::is_our_hook))
}

fn platforms(only: Option<Platform>) -> Vec<Platform> {
    only.map_or(Platform::ALL.into(), |platform| vec![platform])
}

/// Every file is read and understood before any is written.
fn change(only: Option<Platform>, program: Option<&Program>) -> Result<()> {
    let mut changes: Vec<(PathBuf, String)> = Vec::new();
    let mut plan = |path: PathBuf, edit: &dyn Fn(&str) -> Result<String>| {
        let before = settings_file::read(&path)?;
        let after = edit(&before)
            .with_context(|| format!("cannot edit {}, so nothing was changed", path.display()))?;
        changes.extend((after != before).then_some((path, after)));
        anyhow::Ok(())
    };
    for platform in platforms(only) {
        let [hooks, servers] = platform.files()?;
        plan(hooks, &|text| {
            settings_file::with_hooks(
                text,
                &EVENTS,
                program.map(|program| program.handler(platform)).as_ref(),
            )
        })?;
        plan(servers, &|text| match platform {
            Platform::ClaudeCode => settings_file::with_json_server(
                text,
                program.map(|program| program.server(platform)).as_ref(),
            ),
            Platform::Codex => {
                let arguments = program.map(|program| program.arguments(&["mcp"], platform));
                settings_file::with_toml_server(
                    text,
                    program.map(|program| program.path.as_str()).zip(arguments.as_deref()),
                )
            }
        })?;
    }
    for (path, text) in &changes {
        settings_file::write(path, text)?;
        note(format_args!("Changed {}", path.display()));
        if path.ends_with("hooks.json") {
            note(
                "Codex skips hooks that are new or have moved until you approve them, as it asks at its next start.",
            );
        }
    }
    if changes.is_empty() {
        note("Nothing needed changing.");
    }
    Ok(())
}

/// Each file's name goes to stderr, so that one platform's output can be saved as it is.
fn print_managed(platforms: &[Platform]) -> Result<()> {
    let program = Program { path: "cairn".into(), options: Vec::new() };
    for &platform in platforms {
        let text = match platform {
            Platform::ClaudeCode => {
                note(format_args!(
                    "# Claude Code: managed-settings.json. For the tools, add this to managed-mcp.json if you have one (it \
                     turns off all servers that it does not list), or else to each user's .claude.json:\n# {}",
                    json!({ "mcpServers": { "cairn": program.server(platform) } })
                ));
                settings_file::with_hooks("", &EVENTS, Some(&program.handler(platform)))?
            }
            Platform::Codex => {
                note("# Codex: the system's config.toml");
                let command = toml_edit::Value::from(program.command_line(platform));
                let hook = |event| {
                    format!(
                        "[[hooks.{event}]]\n[[hooks.{event}.hooks]]\ntype = \"command\"\ncommand = {command}\ntimeout = {TIMEOUT_SECONDS}\n\n"
                    )
                };
                settings_file::with_toml_server(
                    &EVENTS.map(hook).concat(),
                    Some((&program.path, &program.arguments(&["mcp"], platform))),
                )?
            }
        };
        writeln!(io::stdout(), "{}", text.trim_end())?;
    }
    Ok(())
}

impl Program {
    /// Codex asks for approval again whenever a command changes, so a link on the PATH, which
    /// outlasts upgrades, is preferred to the file that it leads to.
    fn this(account: &Account) -> Result<Self> {
        let real = env::current_exe()?.canonicalize()?;
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .filter(|folder| folder.is_absolute())
            .collect();
        let mut on_path =
            folders.iter().map(|folder| folder.join(format!("cairn{}", env::consts::EXE_SUFFIX)));
        let path = on_path
            .find(|path| path.canonicalize().is_ok_and(|path| path == real))
            .map_or_else(env::current_exe, Ok)?;
        let text = |path: PathBuf| {
            path.to_str()
                .map(|path| path.replace(std::path::MAIN_SEPARATOR, "/"))
                .context("a path is not UTF-8")
        };
        let options = if account.home.named {
            vec!["--home".into(), text(account.home.path.clone())?]
        } else {
            Vec::new()
        };
        Ok(Self { path: text(path)?, options })
    }

    fn arguments(&self, command: &[&str], platform: Platform) -> Vec<String> {
        let words =
            command.iter().copied().chain(["--platform", platform.name()]).map(String::from);
        words.chain(self.options.iter().cloned()).collect()
    }

    fn command_line(&self, platform: Platform) -> String {
        let words = [vec![self.path.clone()], self.arguments(&["hook", "run"], platform)].concat();
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }

    fn handler(&self, platform: Platform) -> Value {
        json!({ "type": "command", "command": self.command_line(platform), "timeout": TIMEOUT_SECONDS })
    }

    fn server(&self, platform: Platform) -> Value {
        json!({ "type": "stdio", "command": self.path, "args": self.arguments(&["mcp"], platform) })
    }
}

fn quoted(word: &str) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:".contains(c)) {
        true => word.into(),
        false if cfg!(windows) => format!("\"{word}\""),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
