use std::{env, io::IsTerminal};

use anyhow::{Context, Result, bail};
use tracing_subscriber::{
    EnvFilter, Layer, filter::filter_fn, layer::SubscriberExt, util::SubscriberInitExt,
};

/// These libraries log what passes through them, which may be memory text, at any level.
const SILENCED: [&str; 4] = ["rmcp", "tokenizers", "sqlx::query", "h2"];

/// Logs to stderr. `CAIRN_LOG` sets the filter and `CAIRN_LOG_FORMAT` chooses text or json.
pub fn start(default_level: &str) -> Result<()> {
    let setting = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let directives = setting("CAIRN_LOG").unwrap_or_else(|| format!("error,cairn={default_level}"));
    let filter = EnvFilter::try_new(directives).context("CAIRN_LOG is not a log filter")?;

    let output = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    let output = match setting("CAIRN_LOG_FORMAT").as_deref() {
        Some("json") => output.json().flatten_event(true).with_span_list(false).boxed(),
        Some("text") | None => {
            output.with_ansi(std::io::stderr().is_terminal()).with_target(false).boxed()
        }
        Some(_) => bail!("CAIRN_LOG_FORMAT must be text or json"),
    };
    let content_free =
        filter_fn(|source| !SILENCED.iter().any(|name| source.target().starts_with(name)));
    tracing_subscriber::registry().with(output).with(filter).with(content_free).init();
    Ok(())
}
