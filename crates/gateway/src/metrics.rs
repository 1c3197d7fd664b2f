//! Prometheus metrics. No label holds anything that a tenant has written, or names a tenant.

use std::{sync::LazyLock, time::Duration};

use axum::{
    extract::State,
    http::{HeaderMap, Method, StatusCode, header},
    response::{IntoResponse, Response},
};
use cairn_core::Error;
use prometheus::{
    HistogramVec, IntCounterVec, IntGaugeVec, Registry, TEXT_FORMAT, TextEncoder, core::Collector,
    histogram_opts, opts,
};
use sha2::{Digest, Sha256};

use crate::{App, auth, problem::ApiResult};

const SECONDS: [f64; 10] = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];

/// Who may read `/metrics`.
pub enum MetricsAccess {
    Anyone,
    Bearer(String),
    Nobody,
}

struct Requests {
    count: IntCounterVec,
    seconds: HistogramVec,
}

static REQUESTS: LazyLock<Option<Requests>> = LazyLock::new(|| {
    let count = opts!("cairn_requests_total", "Requests answered");
    let seconds =
        histogram_opts!("cairn_request_seconds", "Time until a reply began", SECONDS.into());
    Some(Requests {
        count: IntCounterVec::new(count, &["method", "route", "status"]).ok()?,
        seconds: HistogramVec::new(seconds, &["method", "route"]).ok()?,
    })
});

pub fn note_request(method: &Method, route: &str, status: StatusCode, took: Duration) {
    // A client can make up any number of methods.
    let usual =
        [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE].contains(method);
    let method = if usual { method.as_str() } else { "other" };
    if let Some(requests) = &*REQUESTS {
        requests.count.with_label_values(&[method, route, status.as_str()]).inc();
        requests.seconds.with_label_values(&[method, route]).observe(took.as_secs_f64());
    }
}

pub async fn scrape(State(app): State<App>, headers: HeaderMap) -> ApiResult<Response> {
    let allowed = match (&app.metrics_access, auth::bearer(&headers)) {
        (MetricsAccess::Anyone, _) => true,
        // Hashes are compared, so that the time taken says nothing about the token.
        (MetricsAccess::Bearer(token), Some(given)) => {
            Sha256::digest(token) == Sha256::digest(given)
        }
        _ => false,
    };
    if !allowed {
        return Err(Error::unauthenticated(
            "send the server's CAIRN_METRICS_TOKEN as a bearer token",
        )
        .into());
    }
    Ok(([(header::CONTENT_TYPE, TEXT_FORMAT)], render(&app).await.map_err(Error::internal)?)
        .into_response())
}

async fn render(app: &App) -> prometheus::Result<String> {
    let (activity, queues) = app.features.health.statistics().await;
    let registry = Registry::new();
    let add = |collector: Box<dyn Collector>| registry.register(collector);
    let gauge = |name, help, labels: &[&str]| {
        let gauge = IntGaugeVec::new(opts!(name, help), labels)?;
        add(Box::new(gauge.clone())).map(|()| gauge)
    };
    let counter = |name, help, label, counts: [(&str, u64); 2]| {
        let counter = IntCounterVec::new(opts!(name, help), &[label])?;
        counts
            .into_iter()
            .for_each(|(value, count)| counter.with_label_values(&[value]).inc_by(count));
        add(Box::new(counter))
    };

    if let Some(requests) = &*REQUESTS {
        add(Box::new(requests.count.clone()))?;
        add(Box::new(requests.seconds.clone()))?;
    }
    gauge("cairn_build_info", "The release", &["version"])?
        .with_label_values(&[env!("CARGO_PKG_VERSION")])
        .set(1);
    let up = gauge("cairn_up", "Whether a part can be used", &["part"])?;
    up.with_label_values(&["database"]).set(queues.is_ok().into());
    up.with_label_values(&["embedder"]).set(app.features.health.embedder_is_ready().into());

    let connections = gauge(
        "cairn_database_connections",
        "This process's connections to the primary",
        &["state"],
    )?;
    connections.with_label_values(&["open"]).set(activity.open_connections.into());
    connections.with_label_values(&["idle"]).set(activity.idle_connections as i64);
    let searches =
        [("replica", activity.searches_on_replica), ("primary", activity.searches_kept_on_primary)];
    counter("cairn_searches_total", "Where searches ran, if there is a replica", "on", searches)?;
    let attempts = [("done", activity.jobs_done), ("failed", activity.job_failures)];
    counter("cairn_job_attempts_total", "This process's attempts at jobs", "outcome", attempts)?;

    let jobs =
        gauge("cairn_jobs", "Jobs in the queue that all processes share", &["kind", "state"])?;
    let overdue =
        gauge("cairn_job_wait_seconds", "The longest wait of a job that is due", &["kind"])?;
    for queue in queues.unwrap_or_default() {
        jobs.with_label_values(&[queue.kind.as_str(), "pending"]).set(queue.pending);
        jobs.with_label_values(&[queue.kind.as_str(), "failed"]).set(queue.failed);
        overdue.with_label_values(&[&queue.kind]).set(queue.overdue_seconds);
    }
    // The default registry holds the process's memory, time and files.
    TextEncoder::new().encode_to_string(&[registry.gather(), prometheus::gather()].concat())
}
