-- Applications that serve many people: hosted agents and their subjects, keys, expiry and conversations that grow.

ALTER TABLE agents
    ADD hosted         boolean NOT NULL DEFAULT false,
    ADD private_memory boolean NOT NULL DEFAULT true,
    ADD CHECK (NOT (hosted AND private_memory));
-- Or an admin could take over the memory that members have given an agent of their own.
CREATE TRIGGER hosted_from_the_start BEFORE UPDATE OF hosted ON agents FOR EACH ROW
    WHEN (NEW.hosted <> OLD.hosted) EXECUTE FUNCTION refuse('changing who holds an agent');

-- What its member was told it would get. An admin can narrow that later, and never widen it.
ALTER TABLE credentials ADD private_memory boolean NOT NULL DEFAULT true;
CREATE INDEX credentials_hosts ON credentials (org_id, agent_id) WHERE kind = 'host';

-- A subject is no more than its space, whose id stands where a member's would.
ALTER TABLE spaces ADD subject text COLLATE "C", DROP CONSTRAINT spaces_check, ADD CHECK (
    (kind = 'subject') = (subject IS NOT NULL) AND CASE kind
        WHEN 'private' THEN member_id IS NOT NULL AND agent_id IS NULL
        WHEN 'runtime' THEN member_id IS NOT NULL AND agent_id IS NOT NULL
        WHEN 'subject' THEN member_id IS NULL AND agent_id IS NOT NULL
        ELSE kind IN ('domain', 'erased') AND member_id IS NULL AND agent_id IS NULL END);
CREATE UNIQUE INDEX spaces_subject ON spaces (org_id, agent_id, subject) WHERE subject IS NOT NULL;

-- A write under an organization's quota adds up only the spaces that have grown since they were last counted.
ALTER TABLE storage_usage ADD counted bigint NOT NULL DEFAULT 0;
CREATE INDEX storage_usage_grown ON storage_usage (org_id) WHERE bytes > counted;
ALTER TABLE quotas ADD counted_bytes bigint NOT NULL DEFAULT 0;
CREATE POLICY count ON storage_usage FOR UPDATE USING (caller_actor() = 'system');
CREATE POLICY count ON quotas FOR UPDATE USING (caller_actor() = 'system');

ALTER TABLE memories ADD key text COLLATE "C", ADD expires_at timestamptz;
ALTER TABLE revisions ADD key text COLLATE "C", ADD expires_at timestamptz;
CREATE INDEX memories_key ON memories (org_id, space_id, key) WHERE key IS NOT NULL AND forgotten_at IS NULL;
CREATE INDEX memories_expiring ON memories (org_id, space_id, expires_at) WHERE expires_at IS NOT NULL AND forgotten_at IS NULL;
CREATE TRIGGER timed_by_a_person BEFORE UPDATE OF key, expires_at ON memories FOR EACH ROW
    WHEN (caller_actor() = 'agent' AND (OLD.review = 'reviewed' OR OLD.status = 'canonical')
          AND (NEW.key, NEW.expires_at) IS DISTINCT FROM (OLD.key, OLD.expires_at))
    EXECUTE FUNCTION refuse('an agent''s rewriting of what is settled');

-- When a space next has a memory to retire. As jobs, these would slow every worker's search for work.
CREATE TABLE expiries (
    org_id   uuid NOT NULL,
    space_id uuid NOT NULL,
    due_at   timestamptz NOT NULL,
    PRIMARY KEY (org_id, space_id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX expiries_due ON expiries (org_id, due_at);
ALTER TABLE expiries ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY tenant ON expiries AS RESTRICTIVE USING (org_id = caller_org());
CREATE POLICY read ON expiries FOR SELECT USING (caller_actor() = 'system');
CREATE POLICY keep ON expiries USING (space_id = writable_space());

ALTER TABLE sources
    -- A few bits of a hash of each message that has come, by which a longer copy shows what is new.
    ADD heard  integer[],
    -- How many messages at the end of its text wait for extraction. Null is all.
    ADD unread integer;

-- An event's id starts with its time, so this bounds a scan of the log.
CREATE FUNCTION first_id_at(at timestamptz) RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN rpad(lpad(to_hex(extract(epoch FROM at)::bigint * 1000), 12, '0'), 32, '0')::uuid;

-- Deciding.

-- The hosted agent whose application is asking.
CREATE FUNCTION hosted_agent() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.hosts')::uuid;

DROP FUNCTION enter_organization;
CREATE FUNCTION enter_organization(
    org uuid, actor text, member uuid, agent uuid, audience text, access text, reach text DEFAULT 'private')
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    standing text;
    granted text;
    accounts text;
BEGIN
    EXECUTE format(
        'SET LOCAL cairn.tenant = %L; SET LOCAL cairn.actor = %L; SET LOCAL cairn.member = %L; SET LOCAL cairn.agent = %L;
         SET LOCAL cairn.audience = %L; SET LOCAL cairn.access = %L; SET LOCAL cairn.reach = %L',
        org, actor, concat(member), concat(agent), concat(audience), concat(access), concat(reach));
    IF actor = 'host' THEN
        EXECUTE format('SET LOCAL cairn.hosts = %L', concat((
            SELECT id FROM agents WHERE org_id = org AND id = agent AND hosted AND NOT disabled)));
    END IF;
    IF member IS NULL THEN
        RETURN;
    END IF;

    IF reach = 'subject' THEN
        SELECT 'subject' INTO standing FROM spaces s, agents a
        WHERE s.org_id = org AND s.id = member AND s.kind = 'subject' AND s.agent_id = agent
          AND a.org_id = org AND a.id = agent AND a.hosted AND NOT a.disabled;
        SELECT string_agg(domain_id::text, ' ') INTO granted FROM grants
        WHERE org_id = org AND grantee_id = agent AND standing IS NOT NULL;
    ELSE
        SELECT m.role INTO standing FROM members m
        WHERE m.org_id = org AND m.id = member AND m.status = 'active'
          AND (agent IS NULL OR EXISTS (
              SELECT FROM agents a WHERE a.org_id = org AND a.id = agent AND NOT a.disabled AND a.hosted = (reach = 'hosted')
                 AND (a.allowed_members IS NULL OR member = ANY (a.allowed_members))));
        IF standing IS NOT NULL AND audience = 'member' THEN
            SELECT string_agg(g.domain_id::text, ' ') INTO granted FROM grants g
            WHERE g.org_id = org
              AND g.grantee_id = ANY (member || ARRAY(SELECT group_id FROM group_members WHERE org_id = org AND member_id = member))
              AND (agent IS NULL OR (SELECT true FROM grants WHERE org_id = org AND domain_id = g.domain_id AND grantee_id = agent));
        END IF;
    END IF;
    IF actor = 'person' AND standing IN ('admin', 'owner') THEN
        SELECT string_agg(id::text, ' ') INTO accounts FROM members WHERE org_id = org AND service_account;
    END IF;
    EXECUTE format(
        'SET LOCAL cairn.role = %L; SET LOCAL cairn.domains = %L; SET LOCAL cairn.service_accounts = %L',
        concat(standing), concat(granted), concat(accounts));
END $$;

CREATE OR REPLACE FUNCTION enter_space(entered uuid, writing boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    space record;
    held text[];
    reads boolean := caller_actor() = 'system';
    edits boolean := reads;
    owns boolean := false;
BEGIN
    IF caller_actor() = 'host' THEN
        reads := EXISTS (SELECT FROM spaces WHERE org_id = caller_org() AND id = entered AND kind = 'subject' AND agent_id = hosted_agent());
    ELSIF caller_role() IS NOT NULL THEN
        SELECT kind, member_id, agent_id INTO space FROM spaces WHERE org_id = caller_org() AND id = entered;
        IF space.kind = 'domain' THEN
            reads := EXISTS (SELECT FROM domains WHERE org_id = caller_org() AND id = entered
                                AND ((visibility = 'organization' AND caller_role() <> 'subject') OR is_listed('cairn.domains', id)));
            held := ARRAY(SELECT role FROM grants WHERE org_id = caller_org() AND domain_id = entered AND grantee_id = ANY (
                caller_member() || ARRAY(SELECT group_id FROM group_members WHERE org_id = caller_org() AND member_id = caller_member())));
            edits := caller_actor() = 'person' AND held && '{editor,owner}';
            owns := 'owner' = ANY (held);
        ELSE
            reads := CASE space.kind WHEN 'subject' THEN entered ELSE space.member_id END = caller_member()
                AND caller_setting('cairn.audience') = 'member';
            edits := true;
            owns := true;
            IF caller_agent() IS NOT NULL THEN
                SELECT reads AND CASE space.kind
                           WHEN 'private' THEN private_memory AND caller_setting('cairn.reach') = 'private'
                           ELSE space.agent_id = id AND memory IS NOT NULL END,
                       space.kind = 'private' OR memory ->> 'write' = 'tool'
                INTO reads, edits FROM agents WHERE org_id = caller_org() AND id = caller_agent();
            END IF;
        END IF;
        edits := reads AND edits AND caller_may_write();
        owns := reads AND owns AND caller_actor() = 'person';
    END IF;
    EXECUTE format(
        'SET LOCAL cairn.reads = %L; SET LOCAL cairn.edits = %L; SET LOCAL cairn.writes = %L; SET LOCAL cairn.owns = %L',
        CASE WHEN reads THEN entered::text ELSE '' END, CASE WHEN edits THEN entered::text ELSE '' END,
        CASE WHEN edits AND writing THEN entered::text ELSE '' END, CASE WHEN owns THEN entered::text ELSE '' END);
END $$;

CREATE OR REPLACE FUNCTION lock_space(org uuid, entered uuid) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO space_totals (org_id, space_id) VALUES (org, entered)
    ON CONFLICT (org_id, space_id) DO UPDATE SET tokens = space_totals.tokens;
    IF caller_member() IS NOT NULL THEN
        PERFORM enter_organization(org, caller_actor(), caller_member(), caller_agent(),
            caller_setting('cairn.audience'), caller_setting('cairn.access'), caller_setting('cairn.reach'));
        PERFORM enter_space(entered, true);
    END IF;
    RETURN CASE WHEN writable_space() = entered THEN clock_timestamp() END;
END $$;

-- The policies.

-- A subject's name is for its application alone. An anonymous caller is checking a run's token.
ALTER POLICY read ON spaces USING (
    caller_member() IN (member_id, id) OR kind IN ('domain', 'erased') OR caller_actor() IN ('operator', 'system')
    OR (kind = 'subject' AND (agent_id = hosted_agent() OR caller_actor() = 'anonymous')));
ALTER POLICY add ON spaces WITH CHECK (CASE kind
    WHEN 'runtime' THEN member_id = caller_member()
    WHEN 'subject' THEN agent_id = hosted_agent()
    ELSE caller_manages() END);
ALTER POLICY read ON domains USING (
    (visibility = 'organization' AND caller_role() <> 'subject') OR is_listed('cairn.domains', id) OR caller_is_admin());

CREATE POLICY closed_to_applications ON credentials AS RESTRICTIVE
    USING (caller_actor() <> 'host' AND coalesce(caller_setting('cairn.reach') NOT IN ('hosted', 'subject'), true));
CREATE POLICY issued_by_an_admin ON credentials AS RESTRICTIVE FOR INSERT WITH CHECK (kind <> 'host' OR caller_manages());
CREATE POLICY read_hosts ON credentials FOR SELECT USING (kind = 'host' AND caller_is_admin());
CREATE POLICY end_hosts ON credentials FOR UPDATE USING (kind = 'host' AND caller_manages())
    WITH CHECK (kind = 'host' AND revoked_at IS NOT NULL);
CREATE POLICY of_applications ON replies USING (caller_actor() = 'host');

-- A subject has nobody but its application to erase for it.
ALTER POLICY kept_by_agents ON memories USING (caller_actor() <> 'agent' OR caller_role() = 'subject');
ALTER POLICY add ON journal WITH CHECK (caller_actor() <> 'agent' OR caller_role() = 'subject');
