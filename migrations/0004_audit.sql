-- Content-free events: ids, counts and fixed words.
--
-- A request only inserts, so requests never wait on each other here. A background pass then gives
-- each event its place in the organization's hash chain.
CREATE TABLE events (
    org_id        uuid NOT NULL,
    id            uuid NOT NULL,
    occurred_at   timestamptz NOT NULL DEFAULT now(),
    action        text NOT NULL,
    actor         text NOT NULL,
    member_id     uuid,
    agent_id      uuid,
    credential_id uuid,
    space_id      uuid,
    target_id     uuid,
    request_id    text,
    detail        jsonb NOT NULL,
    -- Which memories were written or returned. Shown only to the member, as it hints at what they asked.
    receipt       jsonb,
    position      bigint,
    mac           bytea,
    PRIMARY KEY (org_id, id)
);
CREATE UNIQUE INDEX events_chain ON events (org_id, position) WHERE position IS NOT NULL;
CREATE INDEX events_space ON events (org_id, space_id, id) WHERE space_id IS NOT NULL;
CREATE INDEX events_unchained ON events (org_id, id) WHERE position IS NULL;

-- The signed end of each chain, so that cutting events off the end shows.
CREATE TABLE audit_heads (
    org_id    uuid PRIMARY KEY REFERENCES organizations,
    position  bigint NOT NULL,
    mac       bytea NOT NULL,
    signature bytea NOT NULL,
    -- The signed end of what retention has dropped, so that cutting events off the start shows too.
    dropped   jsonb
);
