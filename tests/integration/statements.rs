//! Every statement, held against the schema that the migrations make.

use std::{fs, path::Path};

use cairn_store::Composed;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Column, Executor, PgConnection, SqlSafeStr, Statement, TypeInfo};

use crate::support::shared;

#[tokio::test]
async fn every_composed_statement_can_be_prepared() {
    let (mut database, mut faults) = (shared().runtime_role().await, Vec::new());
    assert!(Composed::all().count() > 50);
    for &Composed { sql, place } in Composed::all() {
        // A parameter that only another form of the statement uses has nothing to take a type from.
        let mut types: Vec<&str> = (1..=30)
            .map(|number| if uses_parameter(sql, number) { "unknown" } else { "text" })
            .collect();
        types.truncate(types.iter().rposition(|name| *name == "unknown").unwrap() + 1);
        types[..1 + usize::from(sql.contains("space_id = $2"))].fill("uuid");
        let prepare = format!("PREPARE it ({}) AS {sql}; DEALLOCATE it", types.join(", "));
        if let Err(error) = sqlx::raw_sql(AssertSqlSafe(prepare)).execute(&mut database).await {
            faults.push(format!("{place}: {error}"));
        }
        faults.extend(selects_every_column(sql).then(|| format!("{place}: names no columns")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// The macros trust `.sqlx/`, so a migration that outdates it would otherwise go unnoticed.
#[tokio::test]
async fn the_descriptions_of_the_fixed_statements_are_current() {
    let mut database = shared().superuser().await;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/store/.sqlx");
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    assert!(files.len() > 100);
    for file in files {
        let stored: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let sql = stored["query"].as_str().unwrap();
        let described = stored["describe"]["columns"].as_array().unwrap().iter();
        let described = described.map(|column| {
            (column["name"].as_str().unwrap().to_owned(), type_of(&column["type_info"]))
        });
        let (now, then) = (columns(&mut database, sql).await, described.collect::<Vec<_>>());
        assert_eq!(now, then, "run crates/store/describe: {sql}");
        assert!(!selects_every_column(sql), "{sql}");
    }
}

fn type_of(described: &Value) -> String {
    described
        .as_str()
        .map_or_else(|| described["Custom"]["name"].as_str().unwrap().into(), Into::into)
}

async fn columns(database: &mut PgConnection, sql: &str) -> Vec<(String, String)> {
    let prepared = database.prepare(AssertSqlSafe(sql).into_sql_str()).await;
    let prepared = prepared.unwrap_or_else(|error| panic!("{error}: {sql}"));
    // The descriptions spell `UUID[]` as `UuidArray`.
    let spelled =
        |name: &str| format!("{}{}", &name[..1], name[1..].to_lowercase()).replace("[]", "Array");
    let columns = prepared.columns().iter();
    columns.map(|column| (column.name().into(), spelled(column.type_info().name()))).collect()
}

fn uses_parameter(sql: &str, number: u32) -> bool {
    let after = sql.split('$').skip(1);
    after
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        .any(|used: u32| used == number)
}

/// Such a statement fails on a server that is running when a column is added.
fn selects_every_column(sql: &str) -> bool {
    let before_stars = sql.match_indices('*').map(|(place, _)| sql[..place].trim_end());
    before_stars
        .into_iter()
        .any(|before| ["SELECT", "RETURNING", ",", "."].iter().any(|end| before.ends_with(end)))
}
