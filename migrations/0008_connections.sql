-- Connected sources, and migrations from other products.

CREATE TABLE connections (
    org_id        uuid NOT NULL,
    space_id      uuid NOT NULL,
    id            uuid NOT NULL,
    kind          text NOT NULL,
    name          text NOT NULL,
    owner_id      uuid NOT NULL,
    workspace     text,
    every_seconds integer,
    state         text NOT NULL,
    -- The encrypted credential.
    sealed        bytea,
    created_at    timestamptz NOT NULL,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

CREATE TABLE sync_runs (
    org_id        uuid NOT NULL,
    space_id      uuid NOT NULL,
    connection_id uuid NOT NULL,
    number        integer NOT NULL,
    report        jsonb NOT NULL,
    PRIMARY KEY (org_id, space_id, connection_id, number),
    FOREIGN KEY (org_id, space_id, connection_id) REFERENCES connections ON DELETE CASCADE
);

-- A source's pages, files and listings. They are also a run's list of work, so it can resume.
CREATE TABLE sync_items (
    org_id        uuid NOT NULL,
    space_id      uuid NOT NULL,
    connection_id uuid NOT NULL,
    key           text COLLATE "C" NOT NULL,
    is_listing    boolean NOT NULL,
    -- Null if it is to be read again whatever the source says.
    version       text,
    memory_ids    uuid[] NOT NULL,
    -- Kept, so that a page which comes back has its history.
    gone          boolean NOT NULL,
    -- The number of the last run that dealt with it.
    done_in       integer NOT NULL,
    cursor        jsonb,
    attempts      integer NOT NULL,
    PRIMARY KEY (org_id, space_id, connection_id, key),
    FOREIGN KEY (org_id, space_id, connection_id) REFERENCES connections ON DELETE CASCADE
);
CREATE INDEX sync_items_work ON sync_items (org_id, space_id, connection_id, is_listing, done_in) WHERE NOT gone;

CREATE TABLE migration_runs (
    org_id       uuid NOT NULL,
    space_id     uuid NOT NULL,
    id           uuid NOT NULL,
    series       text NOT NULL,
    state        text NOT NULL,
    -- New each time that the run is taken up, since the source may have changed meanwhile.
    pass         uuid NOT NULL,
    selected     bigint,
    added        bigint NOT NULL,
    updated      bigint NOT NULL,
    started_at   timestamptz NOT NULL,
    completed_at timestamptz,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- A row outlasts its memory's erasure, without the digest, so that no later run brings that back.
CREATE TABLE migrated_records (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    key       text COLLATE "C" NOT NULL,
    memory_id uuid NOT NULL,
    digest    uuid,
    added_in  uuid NOT NULL,
    last_pass uuid NOT NULL,
    PRIMARY KEY (org_id, space_id, key),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX migrated_records_memory ON migrated_records (org_id, space_id, memory_id);
CREATE INDEX migrated_records_run ON migrated_records (org_id, space_id, added_in);
