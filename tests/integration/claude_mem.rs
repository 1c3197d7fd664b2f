//! `cairn migrate claude-mem`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use crate::support::{Api, Laptop, Launch, Org, each, id, mock::Embeddings, sorted};

const CURRENT: &str = r#"
    PRAGMA journal_mode = WAL;
    CREATE TABLE schema_versions (version, applied_at);
    INSERT INTO schema_versions VALUES (4, '2025-10-01'), (52, '2026-08-01');
    CREATE TABLE sdk_sessions (id INTEGER PRIMARY KEY, content_session_id, memory_session_id, platform_source);
    INSERT INTO sdk_sessions VALUES (1, 'session-1', 'm1', 'codex');
    CREATE TABLE session_summaries (id INTEGER PRIMARY KEY, memory_session_id, project, request, learned, files_edited, created_at, created_at_epoch);
    INSERT INTO session_summaries VALUES (1, 'm1', 'shop', 'Speed up checkout', 'The cart is quadratic.', '[]', '', 1767225600000);
    CREATE TABLE observations (id INTEGER PRIMARY KEY, memory_session_id, project, merged_into_project, type, title, narrative, facts, concepts, files_read, created_at_epoch, created_at, text);
    INSERT INTO observations VALUES
        (1, 'm1', 'shop/coupons', NULL, 'bugfix', 'Rounding', 'Totals were floats.', '["Use cents"]', '["gotcha: beware"]', 'src/cart.ts', 1767225600123, '', NULL),
        (2, 'orphan', 'old', 'ledger', 'Odd type!', '', 'Set DB_PASSWORD=hunter22 to connect.', '[broken', NULL, NULL, 1735689600, '', NULL),
        (3, 'm1', 'observer-sessions', NULL, 'discovery', 'Its own', 'Activity.', NULL, NULL, NULL, 1767225600000, '', NULL),
        (4, 'm1', 'shop', NULL, 'discovery', NULL, '{"error": "failed"}', '[]', NULL, NULL, 1767225600000, '', NULL),
        (5, 'm1', 'shop', NULL, 'discovery', '', NULL, '[]', NULL, NULL, 1767225600000, '', NULL);"#;
const EARLIEST: &str = "
    CREATE TABLE sdk_sessions (id INTEGER PRIMARY KEY, claude_session_id, sdk_session_id);
    INSERT INTO sdk_sessions VALUES (1, 'session-0', 's0');
    CREATE TABLE observations (id INTEGER PRIMARY KEY, sdk_session_id, project, text, type, created_at, created_at_epoch);
    INSERT INTO observations VALUES (1, 's0', 'unknown-project', 'Only a text.', 'decision', '2025-09-01T00:00:00.000Z', 0);";

/// Holds the database open as claude-mem does, so that what it commits is only in the log.
struct Writer(Child);

impl Writer {
    fn open(laptop: &Laptop, file: &str) -> Self {
        laptop.write(file, "");
        let script = "import sqlite3, sys\ndb = sqlite3.connect(sys.argv[1], isolation_level=None)\nfor sql in sys.stdin: [db.execute(one) for one in sql.split(';')]; print(flush=True)";
        Self(
            Command::new("python3")
                .args(["-c", script])
                .arg(laptop.path(file))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    fn run(&mut self, sql: &str) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{}", sql.replace('\n', " ")).unwrap();
        assert!(BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().is_some(), "{sql}");
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn with_database(api: &Api) -> (Laptop, Writer) {
    let laptop = Laptop::of(api);
    laptop.write(
        ".claude-mem/settings.json",
        "\u{feff}{\"env\": {\"CLAUDE_MEM_DATA_DIR\": \"~/data\"}}",
    );
    let mut writer = Writer::open(&laptop, "data/claude-mem.db");
    writer.run(CURRENT);
    (laptop, writer)
}

fn step(laptop: &Laptop, arguments: &str) -> Value {
    laptop
        .run(&format!("migrate claude-mem {arguments} --json").split(' ').collect::<Vec<_>>())
        .json()
}

/// New, changed, unchanged and kept.
fn tally(report: &Value) -> [u64; 4] {
    ["new", "changed", "unchanged", "kept"].map(|name| report["records"][name].as_u64().unwrap())
}

#[tokio::test]
async fn records_arrive_unreviewed_with_their_time_workspace_and_provenance() {
    let ana = Org::new().member();
    let (laptop, mut writer) = with_database(&ana);
    writer.run("BEGIN; UPDATE observations SET narrative = 'Not committed.'");
    let offline = laptop.with("CAIRN_URL", "nowhere");
    let inspected = step(&offline, "inspect");
    assert_eq!(
        (&inspected["selected"], &inspected["left_out"]),
        (&json!(3), &json!({ "plan": 1, "noise": 1, "empty": 1 }))
    );
    assert!(!inspected.to_string().contains("floats"));

    laptop.git("init code/shop");
    laptop.git("-C code/shop remote add origin git@git.test:acme/shop.git");
    offline.run(&["migrate", "claude-mem", "plan", "plan.toml", "--repos", "code"]).ok();
    laptop.write(
        "plan.toml",
        laptop
            .read("plan.toml")
            .replace("workspace = \"ledger\"", "workspace = \"books\"")
            .replace('\n', "\r\n"),
    );
    assert_eq!(
        step(&offline, "rehearse --plan plan.toml")["workspaces"],
        json!({ "git.test/acme/shop": 2, "books": 1 })
    );

    assert_eq!(tally(&step(&laptop, "run --plan plan.toml")), [3, 0, 0, 0]);
    assert_eq!(tally(&step(&laptop, "run")), [0, 0, 3, 0]);
    laptop.write("typo.toml", "[types]\nsession_summaries = false");
    laptop
        .run(&["migrate", "claude-mem", "run", "--plan", "typo.toml"])
        .failed(1, "no row has the type");
    let [summary, orphan, fix] = ana.listed("").await.try_into().unwrap();
    let shown = |memory: &Value| {
        json!(
            ["title", "text", "kind", "tags", "workspace", "observed_at", "review"]
                .map(|field| &memory[field])
        )
    };
    assert_eq!(
        shown(&fix),
        json!([
            "Rounding",
            "Totals were floats.\n\n- Use cents",
            "fix",
            ["gotcha"],
            "git.test/acme/shop",
            "2026-01-01T00:00:00.123Z",
            "unreviewed"
        ])
    );
    assert_eq!(
        shown(&orphan),
        json!([
            null,
            "Set DB_PASSWORD=[REDACTED] to connect.\n\n- [broken",
            "semantic",
            [],
            "books",
            "2025-01-01T00:00:00Z",
            "unreviewed"
        ])
    );
    assert_eq!(summary["text"], "Request: Speed up checkout\n\nLearned: The cart is quadratic.");
    let provenance = json!({ "table": "observations", "id": 1, "project": "shop/coupons", "type": "bugfix", "session": "session-1", "platform": "codex", "files_read": ["src/cart.ts"] });
    assert_eq!(fix["metadata"]["claude_mem"], provenance);

    Writer::open(&laptop, "earliest.db").run(EARLIEST);
    assert_eq!(tally(&step(&laptop, "run --db earliest.db")), [1, 0, 0, 0]);
    assert_eq!(
        shown(&ana.listed("").await[0]),
        json!([null, "Only a text.", "decision", [], null, "2025-09-01T00:00:00Z", "unreviewed"])
    );
    laptop.run(&["migrate", "claude-mem", "run", "--db", "plan.toml"]).failed(1, "not a database");
}

#[tokio::test]
async fn runs_catch_up_and_a_rollback_takes_back_only_their_own() {
    let ana = Org::new().member();
    let own = ana.remember("Written in Cairn.").await;
    let (laptop, mut writer) = with_database(&ana);
    step(&laptop, "run");
    let texts = async || sorted(&json!(ana.listed("").await), "text").join("|");
    let [summary, orphan, ..] = &ana.listed("").await[..] else { panic!() };
    ana.review(&id(summary), "approve").await.ok();
    ana.delete(&format!("/v1/memories/{}?erase=true", id(orphan))).await.ok();
    let before = texts().await;

    writer.run(
        "UPDATE observations SET narrative = 'Edited.' WHERE id = 1; UPDATE session_summaries SET learned = 'Edited.';
         INSERT INTO observations (project, type, narrative, created_at_epoch) VALUES ('shop', 'change', 'Back-dated.', 1000000000000)",
    );
    laptop.run(&["migrate", "claude-mem", "verify"]).failed(1, "`run` again");
    let second = step(&laptop, "run");
    assert_eq!((tally(&second), tally(&step(&laptop, "run"))), ([1, 1, 0, 2], [0, 0, 2, 2]));
    assert_eq!(step(&laptop, "verify")["complete"], true);
    assert_eq!(step(&laptop, "report")["runs"].as_array().unwrap().len(), 3);

    let undone = step(&laptop, &format!("rollback --run {}", id(&second["runs"][0])));
    assert_eq!(
        (&undone["removed"], &undone["reverted"], texts().await),
        (&json!(1), &json!(1), before)
    );
    assert_eq!(tally(&step(&laptop, "run")), [1, 1, 0, 2]);
    assert_eq!(step(&laptop, "rollback")["kept"], 1);
    step(&laptop, "rollback --include-reviewed");
    assert_eq!(each(&json!(ana.listed("").await), "id"), [own]);
}

#[tokio::test]
async fn a_migration_completes_only_when_all_is_reconciled_and_embedded() {
    let embeddings = Embeddings::start();
    let server = embeddings
        .serving(Launch::with_own_database().await)
        .set("CAIRN_JOB_ATTEMPTS", "1")
        .start();
    let ana = Org::on(&server).member();
    let (laptop, _writer) = with_database(&ana);
    let interrupted = id(&ana.post("/v1/migrations", json!({ "series": "laptop" })).await.ok());
    ana.post(&format!("/v1/migrations/{interrupted}/finish"), json!({ "selected": 3 }))
        .await
        .refused(409, "not_reconciled");

    embeddings.with(|model| model.rejects = Some("floats"));
    let run = step(&laptop, "run --series laptop")["runs"][0].take();
    assert_eq!((id(&run), &run["state"]), (interrupted, &json!("stored")));
    laptop
        .run(&["migrate", "claude-mem", "verify", "--series", "laptop"])
        .failed(1, "not all records are embedded");

    embeddings.with(|model| model.rejects = None);
    ana.post("/v1/indexing/retry", Value::Null).await.ok();
    assert_eq!(step(&laptop, "verify --series laptop")["runs"][0]["state"], "complete");
}

#[tokio::test]
async fn installing_and_the_doctor_warn_when_both_capture() {
    let laptop = Laptop::of(&Org::new().member());
    for enabled in [true, false] {
        laptop.write(
            ".claude/settings.json",
            json!({ "enabledPlugins": { "claude-mem@thedotmack": enabled } }).to_string(),
        );
        laptop.write(
            ".codex/config.toml",
            format!("[plugins.\"claude-mem@claude-mem-local\"]\nenabled = {enabled}\n"),
        );
        for said in [laptop.run(&["hook", "install"]).stderr, laptop.run(&["doctor"]).ok()] {
            assert_eq!(
                said.matches("claude-mem captures").count(),
                if enabled { 2 } else { 0 },
                "{said}"
            );
        }
    }
}
