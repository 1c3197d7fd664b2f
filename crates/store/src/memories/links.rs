use cairn_core::{
    MemoryId, Result,
    memory::{Link, Relative, Review},
    visible::Stored,
};

use crate::{
    kernel::SpaceTx,
    sql::{
        each,
        in_space::{execute, rows},
    },
};

#[derive(sqlx::FromRow)]
struct Kin {
    via: MemoryId,
    relation: String,
    id: MemoryId,
    revision: i32,
    title: Stored<Option<String>>,
    text: Stored,
    review: Review,
}

impl From<Kin> for Relative {
    fn from(Kin { via, relation, id, revision, title, text, review }: Kin) -> Self {
        Self {
            via,
            relation,
            id,
            revision,
            title: title.into(),
            text: text.into(),
            review,
            distance: 0,
        }
    }
}

/// The links from and to the memory `$3`, each with its `other` end.
macro_rules! links {
    ($tx:ident, $($rest:tt)+) => {
        rows!($tx, Link,
            r#"SELECT from_id AS "from_id!", relation AS "relation!", to_id AS "to_id!", created_at AS "created_at!",
                      created_by_member AS "created_by_member: _", created_by_agent AS "created_by_agent: _"
               FROM (SELECT from_id, relation, to_id, created_at, created_by_member, created_by_agent, to_id AS other
                     FROM links WHERE org_id = $1 AND space_id = $2 AND from_id = $3
                     UNION ALL
                     SELECT from_id, relation, to_id, created_at, created_by_member, created_by_agent, from_id
                     FROM links WHERE org_id = $1 AND space_id = $2 AND to_id = $3) l "# + $($rest)+)
    };
}

impl SpaceTx {
    /// Those that exist already stay as they are, and those that lack an end are passed over.
    pub async fn insert_links(&mut self, links: &[Link]) -> Result<()> {
        let inserted = execute!(self, "INSERT INTO links (org_id, space_id, from_id, to_id, relation, created_at, created_by_member, created_by_agent)
             SELECT $1, $2, from_id, to_id, relation, created_at, created_by_member, created_by_agent
             FROM unnest($3::uuid[], $4::uuid[], $5::text[], $6::timestamptz[], $7::uuid[], $8::uuid[])
                 AS link (from_id, to_id, relation, created_at, created_by_member, created_by_agent)
             WHERE (SELECT count(*) FROM memories WHERE org_id = $1 AND space_id = $2 AND id IN (from_id, to_id)) = 2
             ON CONFLICT DO NOTHING", &each(links, |link| link.from_id.0), &each(links, |link| link.to_id.0), each(links, |link| &link.relation) as _, &each(links, |link| link.created_at), each(links, |link| link.created_by_member) as _, each(links, |link| link.created_by_agent) as _);
        inserted.await?;
        Ok(())
    }

    pub async fn delete_link(&mut self, link: &Link) -> Result<()> {
        execute!(
            self,
            "DELETE FROM links
             WHERE org_id = $1 AND space_id = $2 AND from_id = $3 AND to_id = $4 AND relation = $5",
            link.from_id.0,
            link.to_id.0,
            link.relation
        )
        .await?;
        Ok(())
    }

    /// The current memories that each of these links to or, with `upwards` false, that link to it.
    pub async fn next_of_kin(
        &mut self,
        ids: &[MemoryId],
        upwards: bool,
        each: i64,
    ) -> Result<Vec<Relative>> {
        macro_rules! kin {
            ($near:literal, $far:literal) => {
                composed!(
                    "SELECT via, relation, id, revision, title, text, review FROM unnest($3::uuid[]) AS via, LATERAL (
                         SELECT l.relation, m.id, m.revision, m.title, left(m.text, 300) AS text, m.review FROM links l,
                             LATERAL (SELECT id, revision, title, text, ", standing!(), " FROM memories WHERE org_id = $1 AND space_id = $2 AND id = l.", $far, " LIMIT 1) m
                         WHERE l.org_id = $1 AND l.space_id = $2 AND l.", $near, " = via AND ", is_current!(), "
                           AND (l.relation <> $5 OR l.created_by_member IS NOT NULL) LIMIT $4) kin"
                )
            };
        }
        let find = self.query_as(if upwards {
            kin!("from_id", "to_id")
        } else {
            kin!("to_id", "from_id")
        });
        let kin: Vec<Kin> =
            find.bind(ids).bind(each).bind(Link::SIMILAR_TO).fetch_all(self.connection()).await?;
        Ok(kin.into_iter().map(Into::into).collect())
    }

    /// From and to a memory, oldest first. Links to what is forgotten are left out.
    pub async fn links(&mut self, id: MemoryId) -> Result<Vec<Link>> {
        let found = links!(self,
            "WHERE (SELECT forgotten_at FROM memories WHERE org_id = $1 AND space_id = $2 AND id = other) IS NULL
             ORDER BY created_at, other, relation", id.0);
        Ok(found.await?)
    }

    /// A memory's links from and to those before its position.
    pub async fn links_to_earlier(&mut self, id: MemoryId, position: i64) -> Result<Vec<Link>> {
        let found = links!(self,
            "WHERE (SELECT position FROM memories WHERE org_id = $1 AND space_id = $2 AND id = other) < $4
             ORDER BY other, relation", id.0, position);
        Ok(found.await?)
    }
}
