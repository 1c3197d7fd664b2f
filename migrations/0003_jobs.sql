-- The job queue. Global, so that a worker can claim before it knows the tenant; it holds no text.
CREATE TABLE jobs (
    org_id     uuid NOT NULL,
    space_id   uuid NOT NULL,
    id         bigint GENERATED ALWAYS AS IDENTITY,
    kind       text NOT NULL,
    payload    jsonb NOT NULL,
    -- How many passages it stands for.
    size       integer NOT NULL,
    attempts   integer NOT NULL DEFAULT 0,
    -- A claim is a lease: it moves this into the future, so a dead worker's job comes due again.
    due_at     timestamptz NOT NULL DEFAULT now(),
    failed_at  timestamptz,
    last_error text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, space_id, id)
);
CREATE INDEX jobs_kind ON jobs (org_id, space_id, kind);
