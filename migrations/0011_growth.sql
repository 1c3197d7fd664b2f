-- Makes what is stored, and the work of reading it, grow in step with what was sent.

-- A revision that only gained observations keeps no second copy of what it said. Its text and
-- metadata are those of the next revision that is whole, and it has this many of its observations.
ALTER TABLE revisions ADD COLUMN observation_count integer;

-- A row each, so that a step of reasoning writes one thought and not the whole trace.
CREATE TABLE thoughts (
    org_id       uuid NOT NULL,
    space_id     uuid NOT NULL,
    trace_id     uuid NOT NULL,
    id           integer NOT NULL,
    parent       integer,
    thought      text NOT NULL,
    confidence   double precision,
    branch_point boolean NOT NULL,
    explored     boolean NOT NULL,
    created_at   timestamptz NOT NULL,
    PRIMARY KEY (org_id, space_id, trace_id, id),
    FOREIGN KEY (org_id, space_id, trace_id) REFERENCES traces ON DELETE CASCADE
);
ALTER TABLE traces NO FORCE ROW LEVEL SECURITY;
INSERT INTO thoughts
SELECT t.org_id, t.space_id, t.id, one.id, one.parent, one.thought, one.confidence, one.branch_point, one.explored, one.created_at
FROM traces t, jsonb_populate_recordset(NULL::thoughts, t.thoughts) AS one;
ALTER TABLE traces FORCE ROW LEVEL SECURITY, DROP COLUMN thoughts;

-- The review queue in its order, and the turns that the classifier of release 0.1 read.
CREATE INDEX memories_unreviewed ON memories (org_id, space_id, uses, position) INCLUDE (id)
    WHERE review = 'unreviewed' AND forgotten_at IS NULL AND archived_at IS NULL AND valid_until IS NULL;
CREATE INDEX sources_classified ON sources (org_id, space_id)
    WHERE kind = 'turn' AND notes IS NULL AND state = 'extracted';

ALTER TABLE jobs
    -- New with each claim. A job's transaction commits only while this is still its own.
    ADD COLUMN lease uuid,
    -- It follows from one small write, and has a worker that takes nothing longer.
    ADD COLUMN short boolean NOT NULL DEFAULT false;
CREATE INDEX jobs_short ON jobs (org_id, space_id, id) WHERE short;

-- A space that is erased belongs to nobody at once, and a job removes its rows in batches.
ALTER TABLE spaces DROP CONSTRAINT spaces_check, ADD CHECK (CASE kind
    WHEN 'private' THEN member_id IS NOT NULL AND agent_id IS NULL
    WHEN 'runtime' THEN member_id IS NOT NULL AND agent_id IS NOT NULL
    ELSE kind IN ('domain', 'erased') AND member_id IS NULL AND agent_id IS NULL END);

-- The answers to writes that came with an Idempotency-Key.
CREATE TABLE replies (
    org_id       uuid NOT NULL REFERENCES organizations,
    key_hash     bytea NOT NULL,
    -- The member who asked, or the SCIM token.
    asker_id     uuid NOT NULL,
    space_id     uuid,
    -- With a hash of the request, encrypted under the request's own credential, of which the database
    -- has only a hash. It goes when anything that it could tell of is erased.
    sealed       bytea,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, key_hash)
);
CREATE INDEX replies_asker ON replies (org_id, asker_id, created_at);
CREATE INDEX replies_space ON replies (org_id, space_id) WHERE sealed IS NOT NULL;

-- A space is in one organization. Unless it knows that, the planner expects less than a row in each
-- space once there are many, and then looks for an id by any index that starts with the space.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        'claims', 'entities', 'entity_keys', 'idempotency_keys', 'jobs', 'links', 'memories', 'mentions', 'migrated_records',
        'passages', 'proposals', 'rejections', 'relations', 'revisions', 'sources', 'sync_items', 'tags', 'traces']
    LOOP
        EXECUTE format('CREATE STATISTICS %I (dependencies) ON org_id, space_id FROM %I', name || '_by_space', name);
        IF (SELECT reltuples > 0 FROM pg_class WHERE oid = name::regclass) THEN
            EXECUTE format('ANALYZE %I', name);
        END IF;
    END LOOP;
END $$;
