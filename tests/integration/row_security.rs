//! Postgres alone, without the service in front of it.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

use crate::support::{Org, Person, shared};

/// Needed before there is a caller. None holds memory text.
const GLOBAL_TABLES: [&str; 3] = ["_sqlx_migrations", "jobs", "organizations"];
const CONTENT_TABLES: [&str; 24] = [
    "former_workspaces",
    "tags",
    "entities",
    "entity_keys",
    "mentions",
    "claims",
    "relations",
    "scratchpads",
    "traces",
    "space_totals",
    "memories",
    "revisions",
    "passages",
    "postings",
    "terms",
    "vectors",
    "centroids",
    "links",
    "proposals",
    "rejections",
    "sources",
    "lifecycle_runs",
    "tombstones",
    "idempotency_keys",
];

async fn names(sql: &'static str) -> Vec<String> {
    sqlx::query_scalar(sql)
        .bind(GLOBAL_TABLES)
        .fetch_all(&mut shared().superuser().await)
        .await
        .unwrap()
}

#[tokio::test]
async fn every_tenant_table_forces_row_security() {
    let tables = names("SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND relname <> ALL($1)").await;
    assert!(CONTENT_TABLES.iter().all(|table| tables.iter().any(|name| name == table)));

    let unprotected = names(
        "SELECT relname::text FROM pg_class
         WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm') AND relname <> ALL($1)
           AND NOT (relrowsecurity AND relforcerowsecurity)",
    );
    assert_eq!(unprotected.await, [""; 0]);
}

#[tokio::test]
async fn every_tenant_key_starts_with_the_organization() {
    let unshardable = names(
        "SELECT i.indexrelid::regclass::text FROM pg_index i JOIN pg_class t ON t.oid = i.indrelid
         LEFT JOIN pg_attribute first ON first.attrelid = t.oid AND first.attnum = i.indkey[0]
         WHERE t.relnamespace = 'public'::regnamespace AND t.relname <> ALL($1) AND i.indisunique
           AND first.attname IS DISTINCT FROM 'org_id'",
    );
    assert_eq!(unshardable.await, [""; 0]);
}

#[tokio::test]
async fn every_table_and_foreign_key_stays_within_one_shard() {
    let crossing = names(
        "SELECT relname::text FROM pg_class
         WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND relname <> ALL($1)
           AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)
         UNION ALL
         SELECT conname::text FROM pg_constraint
         JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = conkey[1]
         JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = confkey[1]
         WHERE contype = 'f' AND (own.attname <> 'org_id' OR (other.attname <> 'org_id' AND confrelid <> 'organizations'::regclass))",
    );
    assert_eq!(crossing.await, [""; 0]);
}

#[tokio::test]
async fn every_table_has_a_retention_rule_in_the_docs() {
    let tables = names(
        "SELECT relname::text FROM pg_class
         WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition AND $1 IS NOT NULL",
    );
    let (_, rules) =
        include_str!("../../docs/retention.md").split_once("## How long rows are kept").unwrap();
    let without_rule = Vec::from_iter(
        tables.await.into_iter().filter(|table| !rules.contains(&format!("`{table}`"))),
    );
    assert_eq!(without_rule, [""; 0]);
}

#[tokio::test]
async fn the_runtime_role_owns_nothing_and_no_function_borrows_the_owners_rights() {
    let found = names(
        "SELECT relname::text FROM pg_class WHERE relowner = 'cairn_runtime'::regrole AND $1 IS NOT NULL
         UNION ALL SELECT proname::text FROM pg_proc WHERE prosecdef AND pronamespace = 'public'::regnamespace",
    );
    assert_eq!(found.await, [""; 0]);
}

/// Gives a member rows in every content table, and returns their space.
async fn fill(person: &Person) -> String {
    let fact = person.with_header("idempotency-key", "k").remember("First wording.").await;
    person
        .patch(&format!("/v1/memories/{fact}"), serde_json::json!({ "text": "Second wording." }))
        .await
        .ok();
    let other = person.remember("Another.").await;
    person.put(&format!("/v1/memories/{fact}/links/x/{other}"), serde_json::Value::Null).await.ok();
    let ids = person
        .remember_all(&["The pool size is 20.", "The pool size is 50.", "Wrong.", "Gone."])
        .await;
    person.review(&ids[2], "reject").await.ok();
    person.delete(&format!("/v1/memories/{}?erase=true", ids[3])).await.ok();
    person.store(serde_json::json!({ "text": "Mei works at Acme.", "workspace": "a" })).await;
    person.post("/v1/workspaces/rename", serde_json::json!({ "from": "a", "to": "b" })).await.ok();
    person.put("/v1/scratchpad/k", serde_json::json!({ "value": 1 })).await.ok();
    person.post("/v1/traces", serde_json::json!({ "thought": "x", "confidence": 1 })).await.ok();
    person.converse("c", "Hello", "Hello", true).await;
    let space = sqlx::query_scalar(
        "SELECT id::text FROM spaces WHERE member_id = $1::uuid AND kind = 'private'",
    )
    .bind(&person.id);
    space.fetch_one(&mut shared().superuser().await).await.unwrap()
}

async fn claim_to_be(connection: &mut PgConnection, org: &Org, person: &Person, space: &str) {
    let settings = [
        ("org", &*org.id),
        ("actor", "person"),
        ("member", &person.id),
        ("audience", "member"),
        ("access", "write"),
        ("space", space),
    ];
    for (name, value) in settings {
        sqlx::query("SELECT set_config('cairn.' || $1, $2, true)")
            .bind(name)
            .bind(value)
            .execute(&mut *connection)
            .await
            .unwrap();
    }
}

async fn distinct(connection: &mut PgConnection, column: &str, table: &str) -> Vec<String> {
    let sql = AssertSqlSafe(format!("SELECT DISTINCT {column}::text FROM {table}"));
    sqlx::query_scalar(sql).fetch_all(connection).await.unwrap()
}

#[tokio::test]
async fn sql_with_no_where_clause_sees_only_the_callers_rows() {
    let (ours, theirs) = (Org::new(), Org::new());
    let (ana, boss, stranger) = (ours.member(), ours.with_role("owner"), theirs.member());
    let (anas_space, _, _) = (fill(&ana).await, fill(&boss).await, fill(&stranger).await);
    let mut connection = shared().runtime_role().await;

    let mut tx = connection.begin().await.unwrap();
    claim_to_be(&mut tx, &ours, &ana, &anas_space).await;
    for table in CONTENT_TABLES {
        assert_eq!(distinct(&mut tx, "space_id", table).await, [anas_space.as_str()], "{table}");
    }
    assert_eq!(distinct(&mut tx, "org_id", "members").await, [ours.id.as_str()]);
    assert_eq!(distinct(&mut tx, "member_id", "credentials").await, [ana.id.as_str()]);
    tx.commit().await.unwrap();

    let tenant_tables = names(
        "SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition AND relname <> ALL($1)",
    );
    for table in tenant_tables.await {
        assert_eq!(
            distinct(&mut connection, "org_id", &table).await,
            [""; 0],
            "{table}, once the transaction is over"
        );
    }

    // As if the service had entered the wrong space.
    for (org, intruder) in [(&ours, &boss), (&theirs, &stranger), (&ours, &stranger)] {
        let mut tx = connection.begin().await.unwrap();
        claim_to_be(&mut tx, org, intruder, &anas_space).await;
        for table in CONTENT_TABLES {
            assert_eq!(distinct(&mut tx, "space_id", table).await, [""; 0], "{table}");
            let deleted = sqlx::raw_sql(AssertSqlSafe(format!("DELETE FROM {table}")))
                .execute(&mut *tx)
                .await;
            assert_eq!(deleted.unwrap().rows_affected(), 0, "{table}");
        }
        let plant = sqlx::query(
            "INSERT INTO terms (org_id, space_id, term, passages) VALUES ($1::uuid, $2::uuid, 'planted', 1)",
        );
        let refusal = plant.bind(&ours.id).bind(&anas_space).execute(&mut *tx).await.unwrap_err();
        assert!(refusal.to_string().contains("row-level security"), "{refusal}");
    }
}

#[tokio::test]
async fn the_policies_read_membership_themselves() {
    let org = Org::new();
    let ana = org.member();
    let space = fill(&ana).await;
    let suspend =
        sqlx::query("UPDATE members SET status = 'suspended' WHERE id = $1::uuid").bind(&ana.id);
    suspend.execute(&mut shared().superuser().await).await.unwrap();

    let mut connection = shared().runtime_role().await;
    let mut tx = connection.begin().await.unwrap();
    claim_to_be(&mut tx, &org, &ana, &space).await;
    assert_eq!(distinct(&mut tx, "text", "memories").await, [""; 0]);
}

#[tokio::test]
async fn postgres_refuses_a_review_by_an_agent() {
    let org = Org::new();
    let ana = org.member();
    let agent = org.agent(&ana, "codex");
    agent.remember("Unreviewed.").await;
    let space = fill(&ana).await;

    let mut connection = shared().runtime_role().await;
    let mut tx = connection.begin().await.unwrap();
    claim_to_be(&mut tx, &org, &ana, &space).await;
    let as_agent = format!(
        "SET LOCAL cairn.actor = 'agent'; SET LOCAL cairn.agent = '{}'",
        agent.agent_id().await
    );
    sqlx::raw_sql(AssertSqlSafe(as_agent)).execute(&mut *tx).await.unwrap();
    assert_eq!(distinct(&mut tx, "key", "scratchpads").await, [""; 0]);
    let refusal = sqlx::raw_sql("UPDATE memories SET review = 'reviewed'")
        .execute(&mut *tx)
        .await
        .unwrap_err();
    assert!(refusal.to_string().contains("other than a person"), "{refusal}");
}
