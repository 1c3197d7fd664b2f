-- What agents keep while they work. Recall searches none of it.

CREATE TABLE scratchpads (
    org_id     uuid NOT NULL,
    space_id   uuid NOT NULL,
    -- The agent or, for the person's own notes, the member.
    owner_id   uuid NOT NULL DEFAULT coalesce(caller_agent(), caller_member()),
    key        text COLLATE "C" NOT NULL,
    value      jsonb NOT NULL,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (org_id, space_id, owner_id, key),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- Positions are shared with memories and sources.
CREATE TABLE traces (
    org_id           uuid NOT NULL,
    space_id         uuid NOT NULL,
    id               uuid NOT NULL,
    position         bigint NOT NULL,
    thoughts         jsonb NOT NULL,
    current          integer NOT NULL,
    conclusion_id    uuid,
    created_at       timestamptz NOT NULL,
    created_by_agent uuid,
    updated_at       timestamptz NOT NULL,
    PRIMARY KEY (org_id, space_id, id),
    UNIQUE (org_id, space_id, position),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
