-- Organizations and who acts in them.
--
-- Every key of a tenant table starts with org_id, so the schema shards by organization.
-- Enumerations are text: under row-level security, enum comparisons cannot use an index.

-- Servers of an earlier release refuse this schema. A migration that they could not work with
-- replaces this function, and never names a release later than the one before its own.
CREATE FUNCTION oldest_usable_release() RETURNS text LANGUAGE sql STABLE RETURN '0.1.0';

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

-- In bytes. The operator sets the first, and the organization's admins the second.
CREATE TABLE quotas (
    org_id             uuid PRIMARY KEY REFERENCES organizations,
    organization_bytes bigint,
    space_bytes        bigint
);

-- What its admins have set. Null is the default.
CREATE TABLE settings (
    org_id     uuid PRIMARY KEY REFERENCES organizations,
    oauth      jsonb,
    capture    jsonb,
    vocabulary jsonb
);

-- Each is wrapped by a master key, which is kept outside the database.
CREATE TABLE organization_keys (
    org_id     uuid NOT NULL REFERENCES organizations,
    purpose    text NOT NULL,
    version    integer NOT NULL,
    master_key text NOT NULL, -- a fingerprint
    wrapped    bytea NOT NULL,
    PRIMARY KEY (org_id, purpose, version)
);

CREATE TABLE members (
    org_id          uuid NOT NULL REFERENCES organizations,
    id              uuid NOT NULL,
    email           text NOT NULL,
    name            text,
    role            text NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    status          text NOT NULL CHECK (status IN ('invited', 'active', 'suspended', 'removed')),
    service_account boolean NOT NULL CHECK (NOT service_account OR role = 'member'),
    -- The value of the provider's binding claim by which an invited member is recognized.
    external_id     text,
    -- Whether they have ever had access. Until then, lifting a suspension makes them invited again.
    joined          boolean NOT NULL CHECK (joined OR status <> 'active'),
    -- The identity provider lifts only a suspension of its own.
    deprovisioned   boolean NOT NULL,
    -- Their attributes as the identity provider has set them.
    scim            jsonb,
    user_name       text GENERATED ALWAYS AS (lower(coalesce(scim ->> 'userName', email))) STORED,
    created_at      timestamptz NOT NULL DEFAULT now(),
    removed_at      timestamptz,
    erased_at       timestamptz,
    PRIMARY KEY (org_id, id)
);
-- Someone who returns after removal is a new member, with none of the old one's memory.
CREATE UNIQUE INDEX members_email ON members (org_id, email) WHERE status <> 'removed';
CREATE UNIQUE INDEX members_user_name ON members (org_id, user_name) WHERE status <> 'removed';
CREATE UNIQUE INDEX members_external_id ON members (org_id, external_id) WHERE status <> 'removed';
CREATE INDEX members_service_accounts ON members (org_id) WHERE service_account;

CREATE TABLE groups (
    org_id      uuid NOT NULL REFERENCES organizations,
    id          uuid NOT NULL,
    name        text NOT NULL,
    external_id text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id)
);
CREATE UNIQUE INDEX groups_name ON groups (org_id, lower(name));

CREATE TABLE group_members (
    org_id    uuid NOT NULL,
    group_id  uuid NOT NULL,
    member_id uuid NOT NULL,
    PRIMARY KEY (org_id, group_id, member_id),
    FOREIGN KEY (org_id, group_id) REFERENCES groups ON DELETE CASCADE,
    FOREIGN KEY (org_id, member_id) REFERENCES members
);
CREATE INDEX group_members_member ON group_members (org_id, member_id);

CREATE TABLE agents (
    org_id          uuid NOT NULL REFERENCES organizations,
    id              uuid NOT NULL,
    name            text NOT NULL,
    description     text,
    disabled        boolean NOT NULL,
    -- Who may act as it. Null is anyone.
    allowed_members uuid[],
    allowed_clients text[],
    -- Its runtime memory's settings. Null is none.
    memory          jsonb,
    disabled_tools  text[] NOT NULL DEFAULT '{}',
    created_at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, name)
);

-- Every secret that Cairn hands a member: tokens, browser sessions, runs, one-time links and OAuth's.
CREATE TABLE credentials (
    org_id       uuid NOT NULL,
    id           uuid NOT NULL,
    kind         text NOT NULL,
    member_id    uuid NOT NULL,
    agent_id     uuid,
    -- A run ends with the credential that started it, and OAuth's secrets with their consent.
    parent_id    uuid,
    -- The OAuth client that it is for, and what must come with an authorization code.
    client_id    text,
    challenge    text,
    redirect_uri text,
    secret_hash  bytea NOT NULL,
    name         text,
    audience     text NOT NULL,
    read_only    boolean NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz NOT NULL,
    -- If set, each use puts the expiry this far off.
    renews_for   interval,
    last_used_at timestamptz,
    revoked_at   timestamptz,
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, secret_hash),
    FOREIGN KEY (org_id, member_id) REFERENCES members,
    FOREIGN KEY (org_id, agent_id) REFERENCES agents
);
CREATE INDEX credentials_member ON credentials (org_id, member_id, expires_at);

CREATE TABLE scim_tokens (
    org_id       uuid NOT NULL REFERENCES organizations,
    id           uuid NOT NULL,
    name         text NOT NULL,
    secret_hash  bytea NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz,
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, secret_hash)
);

-- A terminal that waits for a person to let it in.
CREATE TABLE device_logins (
    org_id      uuid NOT NULL REFERENCES organizations,
    secret_hash bytea NOT NULL,
    user_code   text NOT NULL,
    name        text NOT NULL,
    expires_at  timestamptz NOT NULL,
    decided_by  uuid,
    approved    boolean,
    PRIMARY KEY (org_id, secret_hash),
    UNIQUE (org_id, user_code)
);

-- The latest counts from each installation of the hooks.
CREATE TABLE hook_health (
    org_id      uuid NOT NULL,
    member_id   uuid NOT NULL,
    device_id   uuid NOT NULL,
    health      jsonb NOT NULL,
    reported_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, member_id, device_id),
    FOREIGN KEY (org_id, member_id) REFERENCES members
);

-- Sign-in is by organization. An invitation proves nothing about an email address, so an account
-- shared among organizations would let one's admin claim another's people.
CREATE TABLE passwords (
    org_id    uuid NOT NULL,
    member_id uuid NOT NULL,
    hash      text NOT NULL,
    PRIMARY KEY (org_id, member_id),
    FOREIGN KEY (org_id, member_id) REFERENCES members
);

CREATE TABLE password_attempts (
    org_id     uuid NOT NULL REFERENCES organizations,
    email_hash bytea NOT NULL,
    attempts   integer NOT NULL,
    ends_at    timestamptz NOT NULL,
    PRIMARY KEY (org_id, email_hash)
);

CREATE TABLE identity_providers (
    org_id        uuid PRIMARY KEY REFERENCES organizations,
    settings      jsonb NOT NULL,
    client_secret bytea -- encrypted
);

CREATE TABLE identities (
    org_id    uuid NOT NULL,
    issuer    text NOT NULL,
    subject   text NOT NULL,
    member_id uuid NOT NULL,
    PRIMARY KEY (org_id, issuer, subject),
    UNIQUE (org_id, member_id, issuer),
    FOREIGN KEY (org_id, member_id) REFERENCES members
);

CREATE TABLE spaces (
    org_id     uuid NOT NULL REFERENCES organizations,
    id         uuid NOT NULL,
    kind       text NOT NULL,
    member_id  uuid,
    agent_id   uuid,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- When a lifecycle pass was last scheduled.
    tended_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id),
    FOREIGN KEY (org_id, member_id) REFERENCES members,
    FOREIGN KEY (org_id, agent_id) REFERENCES agents,
    CHECK (CASE kind
        WHEN 'private' THEN member_id IS NOT NULL AND agent_id IS NULL
        WHEN 'runtime' THEN member_id IS NOT NULL AND agent_id IS NOT NULL
        WHEN 'domain' THEN member_id IS NULL AND agent_id IS NULL
        ELSE false END)
);
CREATE UNIQUE INDEX spaces_owner ON spaces (org_id, member_id, agent_id) NULLS NOT DISTINCT
    WHERE member_id IS NOT NULL;

-- A domain has its space's id.
CREATE TABLE domains (
    org_id      uuid NOT NULL,
    id          uuid NOT NULL,
    slug        text NOT NULL,
    name        text NOT NULL,
    description text,
    visibility  text NOT NULL CHECK (visibility IN ('organization', 'restricted')),
    labels      text[] NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, slug),
    FOREIGN KEY (org_id, id) REFERENCES spaces ON DELETE CASCADE
);

CREATE TABLE grants (
    org_id     uuid NOT NULL,
    domain_id  uuid NOT NULL,
    member_id  uuid,
    group_id   uuid,
    agent_id   uuid,
    grantee_id uuid GENERATED ALWAYS AS (coalesce(member_id, group_id, agent_id)) STORED,
    role       text NOT NULL CHECK (role IN ('reader', 'editor', 'owner')),
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (org_id, domain_id, grantee_id),
    FOREIGN KEY (org_id, domain_id) REFERENCES domains ON DELETE CASCADE,
    FOREIGN KEY (org_id, member_id) REFERENCES members,
    FOREIGN KEY (org_id, group_id) REFERENCES groups ON DELETE CASCADE,
    FOREIGN KEY (org_id, agent_id) REFERENCES agents,
    CHECK (num_nonnulls(member_id, group_id, agent_id) = 1),
    CHECK (agent_id IS NULL OR role = 'reader')
);
