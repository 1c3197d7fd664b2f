-- What a space holds, and the tables that search it.

-- One row a space. Writers lock it first, which numbers memories and passages in commit order
-- and keeps the statistics exact without deadlocks.
CREATE TABLE space_totals (
    org_id        uuid NOT NULL,
    space_id      uuid NOT NULL,
    last_position bigint NOT NULL DEFAULT 0,
    last_passage  integer NOT NULL DEFAULT 0,
    -- How far lifecycle passes have looked at new memories, and the last recall counted as use.
    tended_position bigint NOT NULL DEFAULT 0,
    last_use      uuid,
    -- Of current revisions, for BM25.
    passages      integer NOT NULL DEFAULT 0,
    terms         bigint NOT NULL DEFAULT 0,
    -- Of memories that are not forgotten.
    tokens        bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (org_id, space_id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- Apart from the totals, because an organization's quota needs the sum over its spaces.
CREATE TABLE storage_usage (
    org_id   uuid NOT NULL,
    space_id uuid NOT NULL,
    bytes    bigint NOT NULL,
    PRIMARY KEY (org_id, space_id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

CREATE TABLE memories (
    org_id            uuid NOT NULL,
    space_id          uuid NOT NULL,
    id                uuid NOT NULL,
    position          bigint NOT NULL,
    revision          integer NOT NULL,
    title             text,
    text              text NOT NULL,
    kind              text NOT NULL,
    layer             text NOT NULL,
    review            text NOT NULL,
    status            text NOT NULL,
    tags              text[] NOT NULL,
    extracted_tags    text[] NOT NULL,
    observations      jsonb NOT NULL,
    metadata          jsonb NOT NULL,
    workspace         text,
    thread            text,
    -- As they stood at reinforced_at. Use changes these four without a revision.
    confidence        real NOT NULL,
    salience          real NOT NULL,
    reinforced_at     timestamptz NOT NULL,
    uses              integer NOT NULL,
    source_id         uuid,
    origin            text,
    connection_id     uuid,
    trace_id          uuid,
    observed_at       timestamptz NOT NULL,
    valid_until       timestamptz,
    superseded_by     uuid,
    closed_as         text,
    created_at        timestamptz NOT NULL,
    created_by_member uuid, -- null is Cairn itself
    created_by_agent  uuid,
    updated_at        timestamptz NOT NULL,
    updated_by_member uuid,
    updated_by_agent  uuid,
    change            text NOT NULL,
    change_id         uuid,
    reason            text,
    archived_at       timestamptz,
    forgotten_at      timestamptz,
    PRIMARY KEY (org_id, space_id, id),
    UNIQUE (org_id, space_id, position),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX memories_observed ON memories (org_id, space_id, observed_at);
CREATE INDEX memories_thread ON memories (org_id, space_id, thread, observed_at, position) WHERE thread IS NOT NULL;
CREATE INDEX memories_source ON memories (org_id, space_id, source_id) WHERE source_id IS NOT NULL;
CREATE INDEX memories_connection ON memories (org_id, space_id, connection_id) WHERE connection_id IS NOT NULL;
CREATE INDEX memories_superseded ON memories (org_id, space_id, superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX memories_change ON memories (org_id, space_id, change_id) WHERE change_id IS NOT NULL;

-- Each memory as it stood before a change, from its updated_at until superseded_at.
CREATE TABLE revisions (
    LIKE memories,
    superseded_at timestamptz NOT NULL,
    PRIMARY KEY (org_id, space_id, id, revision),
    FOREIGN KEY (org_id, space_id, id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX revisions_thread ON revisions (org_id, space_id, thread, observed_at, position) WHERE thread IS NOT NULL;
CREATE INDEX revisions_change ON revisions (org_id, space_id, change_id) WHERE change_id IS NOT NULL;

-- "from_id <relation> to_id". Cairn made those that have no member.
CREATE TABLE links (
    org_id            uuid NOT NULL,
    space_id          uuid NOT NULL,
    from_id           uuid NOT NULL,
    to_id             uuid NOT NULL,
    relation          text NOT NULL,
    created_at        timestamptz NOT NULL,
    created_by_member uuid,
    created_by_agent  uuid,
    PRIMARY KEY (org_id, space_id, from_id, to_id, relation),
    FOREIGN KEY (org_id, space_id, from_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (org_id, space_id, to_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX links_to ON links (org_id, space_id, to_id);

-- Passages of earlier revisions stay, with their postings and vectors, so the past is searchable.
CREATE TABLE passages (
    org_id         uuid NOT NULL,
    space_id       uuid NOT NULL,
    id             integer NOT NULL,
    memory_id      uuid NOT NULL,
    first_revision integer NOT NULL,
    last_revision  integer, -- null while it is part of the current revision
    heading        text[] NOT NULL, -- the headings above it in a document, outermost first
    text           text NOT NULL,
    tokens         integer NOT NULL,
    -- Of everything that was indexed for it: an edit keeps the passages whose digest it repeats.
    digest         uuid NOT NULL,
    -- Its distinct terms, which lead back to its postings, and their total count.
    terms          text[] COLLATE "C" NOT NULL,
    length         smallint NOT NULL,
    -- Cues for ranking: the name that it opens with, and the period that it speaks of.
    subject        text,
    first_person   boolean NOT NULL,
    asks           boolean NOT NULL,
    names_from     date,
    names_until    date,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id, memory_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX passages_memory ON passages (org_id, space_id, memory_id, id);
CREATE INDEX passages_period ON passages (org_id, space_id, names_from) WHERE names_from IS NOT NULL;

-- The word index is a plain table because under row-level security only leakproof operators
-- can use an index, and full-text search has none. Terms that start with @ or : are names.
CREATE TABLE postings (
    org_id     uuid NOT NULL,
    space_id   uuid NOT NULL,
    passage_id integer NOT NULL,
    frequency  smallint NOT NULL,
    length     smallint NOT NULL,
    term       text COLLATE "C" NOT NULL,
    PRIMARY KEY (org_id, space_id, term, passage_id) INCLUDE (frequency, length)
) WITH (autovacuum_vacuum_insert_scale_factor = 0.01); -- index-only scans need vacuumed pages

-- How many current passages of a space hold each term.
CREATE TABLE terms (
    org_id   uuid NOT NULL,
    space_id uuid NOT NULL,
    passages integer NOT NULL,
    term     text COLLATE "C" NOT NULL,
    PRIMARY KEY (org_id, space_id, term)
) WITH (fillfactor = 80);

-- Unit vectors of any width. Partitioned by space, so that building one large space's own index
-- reads a sixteenth of the table, and a write meets only that partition's indexes.
CREATE TABLE vectors (
    org_id     uuid NOT NULL,
    space_id   uuid NOT NULL,
    passage_id integer NOT NULL,
    model      text COLLATE "C" NOT NULL,
    embedding  halfvec STORAGE MAIN NOT NULL,
    PRIMARY KEY (org_id, space_id, model, passage_id)
) PARTITION BY HASH (org_id, space_id);

DO $$
BEGIN
    FOR part IN 0..15 LOOP
        EXECUTE format(
            'CREATE TABLE %I PARTITION OF vectors FOR VALUES WITH (MODULUS 16, REMAINDER %s)',
            'vectors_' || part, part);
    END LOOP;
END $$;

-- The mean of a space's newest vectors, from which recall measures.
CREATE TABLE centroids (
    org_id   uuid NOT NULL,
    space_id uuid NOT NULL,
    model    text COLLATE "C" NOT NULL,
    mean     real[] NOT NULL,
    sample   integer NOT NULL,
    PRIMARY KEY (org_id, space_id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- A workspace that was renamed or merged. Its name goes on standing for the other.
CREATE TABLE former_workspaces (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    name      text NOT NULL,
    became    text NOT NULL,
    change_id uuid NOT NULL,
    PRIMARY KEY (org_id, space_id, name),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- Tags that mean the same have one head, which is one of them. Only heads are given a vector.
CREATE TABLE tags (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    name      text COLLATE "C" NOT NULL,
    spelling  text COLLATE "C" NOT NULL,
    head      text COLLATE "C" NOT NULL,
    english   boolean NOT NULL,
    -- A person put it where it is.
    corrected boolean NOT NULL DEFAULT false,
    model     text COLLATE "C",
    embedding halfvec STORAGE MAIN,
    PRIMARY KEY (org_id, space_id, name),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX tags_spelling ON tags (org_id, space_id, spelling);

-- A repeated request is answered from the memories that it made, so no text is kept here.
CREATE TABLE idempotency_keys (
    org_id       uuid NOT NULL,
    space_id     uuid NOT NULL,
    key_hash     bytea NOT NULL,
    request_hash bytea, -- null once one of its memories is erased
    memory_ids   uuid[] NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, space_id, key_hash),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX idempotency_keys_age ON idempotency_keys (org_id, space_id, created_at);
