use std::{env, io::IsTerminal};

use anyhow::{Context, Result, bail};
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::{Resource, propagation::TraceContextPropagator, trace::SdkTracerProvider};
use tracing::Level;
use tracing_subscriber::{
    EnvFilter, Layer,
    filter::{Targets, filter_fn},
    layer::SubscriberExt,
    util::SubscriberInitExt,
};

/// These libraries log what passes through them, which may be memory text, at any level.
const SILENCED: [&str; 4] = ["rmcp", "tokenizers", "sqlx::query", "h2"];

/// Logs to stderr. `CAIRN_LOG` sets the filter and `CAIRN_LOG_FORMAT` chooses text or json.
/// Returns what exports traces, if anything does, to be shut down at the end.
pub fn start(default_level: &str) -> Result<Option<SdkTracerProvider>> {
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
    let exporter = trace_exporter()?;
    let traces = exporter.as_ref().map(|exporter| {
        let own = Targets::new().with_target("cairn", Level::INFO);
        tracing_opentelemetry::layer().with_tracer(exporter.tracer("cairn")).with_filter(own)
    });
    tracing_subscriber::registry()
        .with(output.with_filter(filter))
        .with(traces)
        .with(content_free)
        .init();
    Ok(exporter)
}

/// OpenTelemetry's own variables turn this on and tune it.
fn trace_exporter() -> Result<Option<SdkTracerProvider>> {
    if setting("OTEL_EXPORTER_OTLP_ENDPOINT")
        .or(setting("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"))
        .is_none()
    {
        return Ok(None);
    }
    let exporter = SpanExporter::builder().with_http().build().context("cannot export traces")?;
    let name = setting("OTEL_SERVICE_NAME").unwrap_or_else(|| "cairn".into());
    opentelemetry::global::set_text_map_propagator(TraceContextPropagator::new());
    let provider = SdkTracerProvider::builder()
        .with_resource(Resource::builder().with_service_name(name).build());
    Ok(Some(provider.with_batch_exporter(exporter).build()))
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
