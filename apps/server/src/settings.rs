//! Every setting, as a flag and as a `CAIRN_*` variable. docs/operations.md lists them.

use std::path::{self, PathBuf};

use anyhow::{Context, Result};
use cairn_inference::local::DEFAULT_MODEL;
use clap::{Args, ValueEnum};
use url::Url;

#[derive(Args)]
#[command(next_help_heading = "Storage")]
pub struct Storage {
    /// Where keys and the embedded database live [default: cairn in the user's data folder; /var/lib/cairn for root]
    #[arg(long, env = "CAIRN_DATA_DIR", global = true)]
    data_dir: Option<PathBuf>,
    /// Where Postgres and ONNX Runtime are installed [default: runtime in the data folder; /var/cache/cairn for root]
    #[arg(long, env = "CAIRN_RUNTIME_DIR", global = true)]
    runtime_dir: Option<PathBuf>,
    /// Where models are kept [default: models in the data folder]
    #[arg(long, env = "CAIRN_MODELS_DIR", global = true)]
    models_dir: Option<PathBuf>,
    /// The conda channel, or a mirror of it, that the runtime comes from
    #[arg(
        long,
        env = "CAIRN_CONDA_CHANNEL",
        global = true,
        default_value = "conda-forge",
        hide_env_values = true
    )]
    pub conda_channel: String,
    /// Your own Postgres, as a role that owns nothing [default: the embedded one]
    #[arg(long, env = "CAIRN_DATABASE_URL", global = true, hide_env_values = true)]
    pub database_url: Option<String>,
    /// The same database, as the role that owns and migrates it
    #[arg(long, env = "CAIRN_MIGRATION_DATABASE_URL", global = true, hide_env_values = true)]
    pub migration_database_url: Option<String>,
    /// The same database, as a role that sees every row, for backups
    #[arg(long, env = "CAIRN_BACKUP_DATABASE_URL", global = true, hide_env_values = true)]
    pub backup_database_url: Option<String>,
}

#[derive(Args)]
pub struct ServeSettings {
    /// The address to listen on
    #[arg(long, env = "CAIRN_LISTEN", default_value = "127.0.0.1:7411")]
    pub listen: String,
    /// The address that clients use, the same on every replica [default: the listener's]
    #[arg(long, env = "CAIRN_PUBLIC_URL", value_parser = web_url)]
    pub public_url: Option<Url>,
    /// The most connections that this process opens to Postgres
    #[arg(long, env = "CAIRN_DATABASE_CONNECTIONS", default_value_t = 16, value_parser = clap::value_parser!(u32).range(2..))]
    pub database_connections: u32,
    /// Background workers in this process; 0 leaves the jobs to another
    #[arg(long, env = "CAIRN_WORKERS", default_value_t = 2)]
    pub workers: u8,
    /// How often a job is tried before it counts as failed
    #[arg(long, env = "CAIRN_JOB_ATTEMPTS", default_value_t = 12, value_parser = clap::value_parser!(u32).range(1..))]
    pub job_attempts: u32,
    /// The organization that the first run creates
    #[arg(long, env = "CAIRN_FIRST_ORG", default_value = "default")]
    pub first_org: String,
    /// That organization's owner
    #[arg(long, env = "CAIRN_FIRST_OWNER", default_value = "owner@localhost")]
    pub first_owner: String,
    #[command(flatten)]
    pub models: ModelSettings,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Models")]
pub struct ModelSettings {
    #[arg(long, env = "CAIRN_EMBEDDING_PROVIDER", default_value = "local")]
    pub embedding_provider: Provider,
    /// A model on the hub, or the endpoint's name for one
    #[arg(long, env = "CAIRN_EMBEDDING_MODEL", default_value = DEFAULT_MODEL)]
    pub embedding_model: String,
    /// The endpoint's base URL, such as https://api.openai.com/v1
    #[arg(long, env = "CAIRN_EMBEDDING_URL", value_parser = web_url)]
    pub embedding_url: Option<Url>,
    #[arg(long, env = "CAIRN_EMBEDDING_API_KEY", hide_env_values = true)]
    pub embedding_api_key: Option<String>,
    /// The model hub, or a mirror of it
    #[arg(long, env = "HF_ENDPOINT", default_value = "https://huggingface.co", value_parser = web_url)]
    pub model_hub: Url,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Provider {
    /// In this process, on ONNX Runtime
    Local,
    /// An OpenAI-compatible endpoint
    Openai,
}

impl Storage {
    pub fn data_dir(&self) -> Result<PathBuf> {
        let default = || match is_root() {
            true => Some("/var/lib/cairn".into()),
            false => dirs::data_dir().map(|folder| folder.join("cairn")),
        };
        let folder = self.data_dir.clone().or_else(default);
        Ok(path::absolute(folder.context("there is no home folder; set CAIRN_DATA_DIR")?)?)
    }

    /// Under root, Postgres runs as another user, who cannot reach programs in a private folder.
    pub fn runtime_dir(&self) -> Result<PathBuf> {
        Ok(match &self.runtime_dir {
            Some(folder) => path::absolute(folder)?,
            None if is_root() => "/var/cache/cairn".into(),
            None => self.data_dir()?.join("runtime"),
        })
    }

    pub fn models_dir(&self) -> Result<PathBuf> {
        self.models_dir.clone().map_or_else(|| Ok(self.data_dir()?.join("models")), Ok)
    }

    #[cfg(feature = "embedded")]
    pub fn runtime(&self) -> Result<cairn_embedded::Runtime> {
        Ok(cairn_embedded::Runtime {
            folder: self.runtime_dir()?,
            channel: self.conda_channel.clone(),
        })
    }
}

/// Compose files and service units often set a variable to nothing where they mean "unset".
pub fn ignoring_empty_variables(command: clap::Command) -> clap::Command {
    let is_empty = |name| std::env::var_os(name).is_some_and(|value| value.is_empty());
    command
        .mut_args(|arg| {
            if arg.get_env().map(ToOwned::to_owned).is_some_and(is_empty) {
                arg.env(None)
            } else {
                arg
            }
        })
        .mut_subcommands(ignoring_empty_variables)
}

fn web_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "must be a URL that starts with http:// or https://".into())
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}
