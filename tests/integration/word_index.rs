//! The packed postings stay true to the passages, and many domains rank as one.

use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use crate::support::{Org, each, shared};

/// How many entries the organization's passages call for, how many are wrong or missing, and how many blocks there are.
async fn audit(org: &Org) -> (i64, i64, i64) {
    let compare = format!(
        "WITH due AS (SELECT unnest(terms) AS term, id, length::int FROM passages WHERE org_id = '{0}'),
              held AS (SELECT term, passage_id, length FROM (
                  SELECT term, recent AS entries FROM terms WHERE org_id = '{0}'
                  UNION ALL SELECT term, entries FROM postings WHERE org_id = '{0}') block, unpacked(entries))
         SELECT (SELECT count(*) FROM due),
                (SELECT count(*) FROM ((TABLE due EXCEPT ALL TABLE held) UNION ALL (TABLE held EXCEPT ALL TABLE due)) differing),
                (SELECT count(*) FROM postings WHERE org_id = '{0}')",
        org.id
    );
    sqlx::query_as(AssertSqlSafe(compare)).fetch_one(&mut shared().superuser().await).await.unwrap()
}

#[tokio::test]
async fn a_common_word_is_found_in_every_block_and_erased_from_each() {
    let (org, mut random) = (Org::new(), SmallRng::seed_from_u64(3));
    let (ana, mut ids) = (org.member(), Vec::new());
    for count in [127, 1, 1, 135] {
        let items = Vec::from_iter(
            (ids.len()..).take(count).map(|n| json!({ "text": format!("Otter q{n}") })),
        );
        let stored = ana.post("/v1/memories/batch", json!({ "items": items })).await.ok();
        ids.extend(each(&stored["items"], "id").into_iter().map(String::from));
    }
    assert!(matches!(audit(&org).await, (528.., 0, 2..)));
    for n in [0, 127, 128, 263] {
        let request = json!({ "query": format!("otter q{n}"), "without": ["meaning"], "limit": 1 });
        let found = ana.post("/v1/recall", request).await.ok();
        assert_eq!(found["items"][0]["id"], ids[n]);
        assert!(found["items"][0]["why"].to_string().contains("otter"), "{found}");
    }

    // All of the first block, and some of the rest.
    for (n, id) in ids.iter().enumerate().filter(|(n, _)| *n < 128 || random.random_bool(0.1)) {
        let path = format!("/v1/memories/{id}");
        if n % 40 == 0 {
            ana.patch(&path, json!({ "text": format!("Otter and beaver q{n}") })).await.ok();
        }
        ana.delete(&format!("{path}?erase=true")).await.ok();
    }
    assert!(matches!(audit(&org).await, (200.., 0, 1..)));
    let request = json!({ "query": "beaver q127", "without": ["meaning"] });
    assert_eq!(ana.post("/v1/recall", request).await.ok()["items"], json!([]));
}

#[tokio::test]
async fn domains_that_are_searched_together_each_keep_their_own_documents_and_readers() {
    let org = Org::new();
    let (owner, ana) = (org.with_role("admin"), org.member());
    // Each has a passage 1, so only its domain tells them apart.
    for (slug, visibility, text) in [
        ("doors", "organization", "The kiln door is opened after the kiln has cooled."),
        ("glazes", "restricted", "A glaze is fired in the kiln at 1,200 degrees."),
        ("recipes", "restricted", "The secret kiln schedule has three stages."),
        ("shelves", "organization", "Kiln shelves are washed before each firing."),
    ] {
        owner.domain(slug, visibility, text).await;
    }
    owner.grant("glazes", &ana.grantee(), "reader").await.ok();
    let own = ana.remember("My kiln is electric.").await;
    owner.indexed().await;

    let sources = |found: &Value| {
        let items = found["items"].as_array().unwrap().iter().filter(|item| item["id"] != own);
        let mut pairs = Vec::from_iter(items.map(|it| format!("{} {}", it["domain"], it["title"])));
        pairs.sort();
        pairs.join(", ").replace('"', "")
    };
    for rerank in [false, true] {
        let request = json!({ "query": "kiln", "knowledge": true, "rerank": rerank });
        let found = ana.post("/v1/recall", request).await.ok();
        assert_eq!(sources(&found), "doors doors, glazes glazes, shelves shelves");
        assert!(each(&found["items"], "id").contains(&own.as_str()));
    }
    let found =
        owner.post("/v1/knowledge/search", json!({ "query": "secret schedule" })).await.ok();
    assert_eq!(found["items"][0]["domain"], "recipes");
}

#[tokio::test]
async fn a_document_and_its_imported_copy_in_another_domain_stay_two() {
    let owner = Org::new().with_role("admin");
    let document = owner.domain("one", "restricted", "The kiln is fired on Mondays.").await;
    let two = json!({ "slug": "two", "name": "Two", "visibility": "restricted" });
    owner.post("/v1/domains", two).await.ok();
    owner.post("/v1/import?domain=two", owner.exported("domain=one").await.remove(0)).await.ok();
    let edit = json!({ "revision": 1, "text": "The kiln is fired on Fridays." });
    owner.patch(&format!("/v1/domains/two/documents/{document}"), edit).await.ok();

    let found = owner.post("/v1/knowledge/search", json!({ "query": "kiln fired" })).await.ok();
    let [domains, texts] = ["domain", "text"].map(|field| each(&found["items"], field));
    let mut items = Vec::from_iter(domains.into_iter().zip(texts));
    items.sort();
    assert_eq!(
        items,
        [("one", "The kiln is fired on Mondays."), ("two", "The kiln is fired on Fridays.")]
    );
}
