-- Review, sources, the lifecycle and erasure.

-- What waits for a person: an agent's edit or forgetting, or two memories that conflict.
CREATE TABLE proposals (
    org_id           uuid NOT NULL,
    space_id         uuid NOT NULL,
    id               uuid NOT NULL,
    kind             text NOT NULL,
    memory_id        uuid NOT NULL,
    rival_id         uuid,
    patch            jsonb,
    created_at       timestamptz NOT NULL,
    created_by_agent uuid,
    -- The change that decided it. It is kept so that an undo can open it again.
    decided_by       uuid,
    PRIMARY KEY (org_id, space_id, id),
    UNIQUE (org_id, space_id, memory_id, rival_id),
    FOREIGN KEY (org_id, space_id, memory_id) REFERENCES memories ON DELETE CASCADE,
    FOREIGN KEY (org_id, space_id, rival_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX proposals_rival ON proposals (org_id, space_id, rival_id);

-- The wordings that a person has rejected, so that capturing one again does not bring it back.
CREATE TABLE rejections (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    memory_id uuid NOT NULL,
    digest    uuid NOT NULL,
    PRIMARY KEY (org_id, space_id, memory_id),
    FOREIGN KEY (org_id, space_id, memory_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX rejections_digest ON rejections (org_id, space_id, digest);

-- A copy of a private memory that its owner offers to a domain. The copy goes once it is decided.
CREATE TABLE domain_proposals (
    org_id      uuid NOT NULL,
    space_id    uuid NOT NULL,
    id          uuid NOT NULL,
    member_id   uuid NOT NULL,
    memory_id   uuid NOT NULL,
    title       text,
    text        text,
    state       text NOT NULL,
    document_id uuid,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX domain_proposals_member ON domain_proposals (org_id, member_id, memory_id);

-- Where memories came from. Positions are shared with memories, so that one offset pages both.
CREATE TABLE sources (
    org_id            uuid NOT NULL,
    space_id          uuid NOT NULL,
    id                uuid NOT NULL,
    position          bigint NOT NULL,
    kind              text NOT NULL,
    external_id       text,
    workspace         text,
    state             text NOT NULL,
    retained          boolean NOT NULL,
    -- The encrypted text: until extraction ends, or for good if it is retained.
    sealed            bytea,
    observed_at       timestamptz NOT NULL,
    created_at        timestamptz NOT NULL,
    created_by_member uuid,
    created_by_agent  uuid,
    PRIMARY KEY (org_id, space_id, id),
    UNIQUE (org_id, space_id, position),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- Reports of ids and fixed words.
CREATE TABLE lifecycle_runs (
    org_id   uuid NOT NULL,
    space_id uuid NOT NULL,
    id       uuid NOT NULL,
    report   jsonb NOT NULL,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- Null is the default.
CREATE TABLE retention (
    org_id     uuid PRIMARY KEY REFERENCES organizations,
    lifecycle  jsonb,
    legal_hold jsonb
);

CREATE TABLE llm_usage (
    org_id uuid NOT NULL REFERENCES organizations,
    day    date NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (org_id, day)
);

-- The ids of erased memories and sources, which no import or repeated delivery may bring back.
CREATE TABLE tombstones (
    org_id   uuid NOT NULL,
    space_id uuid NOT NULL,
    id       uuid NOT NULL,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);

-- Receipts, which outlive what they are for.
CREATE TABLE erasures (
    org_id   uuid NOT NULL REFERENCES organizations,
    id       uuid NOT NULL,
    space_id uuid,
    receipt  jsonb NOT NULL,
    PRIMARY KEY (org_id, id)
);
