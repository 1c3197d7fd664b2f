-- Organizations and who acts in them.
--
-- Every key of a tenant table starts with org_id, so the schema shards by organization.
-- Enumerations are text: under row-level security, enum comparisons cannot use an index.

-- What the current transaction was opened for. A setting that was used before reads as ''.
CREATE FUNCTION caller_setting(name text) RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
    RETURN nullif(current_setting(name, true), '');
CREATE FUNCTION caller_org() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.org')::uuid;
CREATE FUNCTION caller_actor() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.actor');
CREATE FUNCTION caller_member() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.member')::uuid;
CREATE FUNCTION caller_agent() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.agent')::uuid;

-- Global.
CREATE TABLE organizations (
    id         uuid PRIMARY KEY,
    slug       text NOT NULL UNIQUE,
    name       text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE members (
    org_id     uuid NOT NULL REFERENCES organizations,
    id         uuid NOT NULL,
    email      text NOT NULL,
    role       text NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    status     text NOT NULL CHECK (status IN ('invited', 'active', 'suspended', 'removed')),
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id)
);
-- Someone who returns after removal is a new member, with none of the old one's memory.
CREATE UNIQUE INDEX members_email ON members (org_id, email) WHERE status <> 'removed';

CREATE TABLE agents (
    org_id     uuid NOT NULL REFERENCES organizations,
    id         uuid NOT NULL,
    name       text NOT NULL,
    disabled   boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, name)
);

CREATE TABLE credentials (
    org_id       uuid NOT NULL,
    id           uuid NOT NULL,
    member_id    uuid NOT NULL,
    agent_id     uuid,
    secret_hash  bytea NOT NULL,
    name         text,
    read_only    boolean NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL,
    last_used_at timestamptz,
    revoked_at   timestamptz,
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, secret_hash),
    FOREIGN KEY (org_id, member_id) REFERENCES members,
    FOREIGN KEY (org_id, agent_id) REFERENCES agents
);
CREATE INDEX credentials_member ON credentials (org_id, member_id);

CREATE TABLE spaces (
    org_id     uuid NOT NULL REFERENCES organizations,
    id         uuid NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('private')),
    member_id  uuid,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id),
    FOREIGN KEY (org_id, member_id) REFERENCES members
);
CREATE UNIQUE INDEX spaces_private ON spaces (org_id, member_id) WHERE kind = 'private';
