-- Content-free events: ids, counts and fixed words.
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
    PRIMARY KEY (org_id, id)
);
