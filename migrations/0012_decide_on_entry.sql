-- Row-level security decides on entry.
--
-- A transaction says who is asking by calling enter_organization, and then enter_space. Those read
-- standing, roles and grants, and record a verdict in settings that end with the transaction.
-- Policies only compare columns with those settings, so no statement pays for a decision, and a
-- shard can apply one that it could not make.

-- Release 0.1 calls neither function.
CREATE OR REPLACE FUNCTION oldest_usable_release() RETURNS text LANGUAGE sql STABLE RETURN '0.2.0';

DO $$
DECLARE
    old record;
BEGIN
    FOR old IN SELECT polname, polrelid::regclass AS relation FROM pg_policy
               WHERE polrelid IN (SELECT oid FROM pg_class WHERE relnamespace = current_schema::regnamespace)
                 AND polrelid IN (SELECT polrelid FROM pg_policy WHERE polname = 'tenant')
    LOOP
        EXECUTE format('DROP POLICY %I ON %s', old.polname, old.relation);
    END LOOP;
END $$;
DROP FUNCTION readable_space, entered_space, stored_member, caller_reads_domain, caller_manages_domain, member_holds;

CREATE INDEX grants_grantee ON grants (org_id, grantee_id);

-- The verdict. These are inlined where they are used.

-- An error without one, so that a server of release 0.1 fails instead of finding nothing.
CREATE OR REPLACE FUNCTION caller_org() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN current_setting('cairn.tenant')::uuid;
-- Null unless the caller is an active member, in person or through an agent that they may use.
CREATE OR REPLACE FUNCTION caller_role() RETURNS text LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.role');
-- Whether a verdict that is a list of ids has this one.
CREATE FUNCTION is_listed(list text, id uuid) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
    RETURN strpos(current_setting(list, true), id::text) > 0;
-- The space that was entered, if the caller may read it.
CREATE FUNCTION readable_space() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.reads')::uuid;
-- The same, if they may write to it.
CREATE FUNCTION editable_space() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.edits')::uuid;
-- The same, if they also entered it to write.
CREATE FUNCTION writable_space() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.writes')::uuid;
-- The same, if it is a person's own, or a domain of which they are an owner.
CREATE FUNCTION owned_space() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
    RETURN caller_setting('cairn.owns')::uuid;
CREATE FUNCTION caller_governs(space uuid) RETURNS boolean LANGUAGE sql STABLE PARALLEL SAFE
    RETURN space = owned_space() AND caller_may_write();

-- Deciding. Verdicts are recorded by SET LOCAL, which unlike set_config reaches the shards.

CREATE FUNCTION enter_organization(org uuid, actor text, member uuid, agent uuid, audience text, access text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    standing text;
    granted text;
    accounts text;
BEGIN
    EXECUTE format(
        'SET LOCAL cairn.tenant = %L; SET LOCAL cairn.actor = %L; SET LOCAL cairn.member = %L;
         SET LOCAL cairn.agent = %L; SET LOCAL cairn.audience = %L; SET LOCAL cairn.access = %L',
        org, actor, concat(member), concat(agent), concat(audience), concat(access));
    IF member IS NULL THEN
        RETURN;
    END IF;

    SELECT m.role INTO standing FROM members m
    WHERE m.org_id = org AND m.id = member AND m.status = 'active'
      AND (agent IS NULL OR EXISTS (
          SELECT FROM agents a WHERE a.org_id = org AND a.id = agent AND NOT a.disabled
             AND (a.allowed_members IS NULL OR member = ANY (a.allowed_members))));
    IF standing IS NOT NULL AND audience = 'member' THEN
        SELECT string_agg(g.domain_id::text, ' ') INTO granted FROM grants g
        WHERE g.org_id = org
          AND g.grantee_id = ANY (member || ARRAY(SELECT group_id FROM group_members WHERE org_id = org AND member_id = member))
          AND (agent IS NULL OR (SELECT true FROM grants WHERE org_id = org AND domain_id = g.domain_id AND grantee_id = agent));
    END IF;
    IF actor = 'person' AND standing IN ('admin', 'owner') THEN
        SELECT string_agg(id::text, ' ') INTO accounts FROM members WHERE org_id = org AND service_account;
    END IF;
    EXECUTE format(
        'SET LOCAL cairn.role = %L; SET LOCAL cairn.domains = %L; SET LOCAL cairn.service_accounts = %L',
        concat(standing), concat(granted), concat(accounts));
END $$;

-- A transaction is in one space at a time, and sees nothing of any other.
CREATE FUNCTION enter_space(entered uuid, writing boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    space record;
    held text[];
    reads boolean := caller_actor() = 'system';
    edits boolean := reads;
    owns boolean := false;
BEGIN
    IF caller_role() IS NOT NULL THEN
        SELECT kind, member_id, agent_id INTO space FROM spaces WHERE org_id = caller_org() AND id = entered;
        IF space.kind = 'domain' THEN
            reads := EXISTS (SELECT FROM domains WHERE org_id = caller_org() AND id = entered
                                AND (visibility = 'organization' OR is_listed('cairn.domains', id)));
            held := ARRAY(SELECT role FROM grants WHERE org_id = caller_org() AND domain_id = entered AND grantee_id = ANY (
                caller_member() || ARRAY(SELECT group_id FROM group_members WHERE org_id = caller_org() AND member_id = caller_member())));
            edits := caller_actor() = 'person' AND held && '{editor,owner}';
            owns := 'owner' = ANY (held);
        ELSE
            reads := space.member_id = caller_member() AND caller_setting('cairn.audience') = 'member';
            edits := true;
            owns := true;
            IF space.kind = 'runtime' AND caller_agent() IS NOT NULL THEN
                SELECT reads AND space.agent_id = id AND memory IS NOT NULL, memory ->> 'write' = 'tool' INTO reads, edits
                FROM agents WHERE org_id = caller_org() AND id = caller_agent();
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

-- Waits for the space's other writers, and then decides again, since access may have ended meanwhile.
-- Returns the time, or null if the caller may no longer write there.
CREATE FUNCTION lock_space(org uuid, entered uuid) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO space_totals (org_id, space_id) VALUES (org, entered)
    ON CONFLICT (org_id, space_id) DO UPDATE SET tokens = space_totals.tokens;
    IF caller_member() IS NOT NULL THEN
        PERFORM enter_organization(
            org, caller_actor(), caller_member(), caller_agent(), caller_setting('cairn.audience'), caller_setting('cairn.access'));
        PERFORM enter_space(entered, true);
    END IF;
    RETURN CASE WHEN writable_space() = entered THEN clock_timestamp() END;
END $$;

-- Whoever holds an invitation can become its member, so an admin gets one only for the invited.
CREATE FUNCTION enter_invitation(org uuid, invitee uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SET LOCAL cairn.invitee = %L', concat((
        SELECT id FROM members WHERE org_id = org AND id = invitee AND status = 'invited')));
END $$;

-- The policies.

DO $$
DECLARE
    name text;
    contents text[] := ARRAY[
        'space_totals', 'memories', 'revisions', 'passages', 'postings', 'terms', 'vectors', 'centroids', 'links',
        'idempotency_keys', 'proposals', 'rejections', 'sources', 'lifecycle_runs', 'tombstones', 'former_workspaces',
        'tags', 'entities', 'entity_keys', 'mentions', 'claims', 'relations', 'scratchpads', 'traces', 'thoughts',
        'connections', 'sync_runs', 'sync_items', 'migration_runs', 'migrated_records', 'capture_preferences'];
    -- What decisions are made from can be read throughout its organization.
    directory text[] := ARRAY[
        'quotas', 'organization_keys', 'members', 'groups', 'group_members', 'agents', 'identity_providers', 'grants',
        'storage_usage', 'retention', 'settings'];
BEGIN
    FOREACH name IN ARRAY contents || directory || ARRAY[
        'credentials', 'passwords', 'password_attempts', 'identities', 'spaces', 'domains', 'events', 'audit_heads',
        'domain_proposals', 'llm_usage', 'erasures', 'device_logins', 'hook_health', 'scim_tokens', 'replies']
    LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', name);
        -- Restrictive, so that no policy below can reach past the organization.
        EXECUTE format('CREATE POLICY tenant ON %I AS RESTRICTIVE USING (org_id = caller_org())', name);
    END LOOP;

    FOREACH name IN ARRAY directory LOOP
        EXECUTE format('CREATE POLICY read ON %I FOR SELECT USING (true)', name);
    END LOOP;

    FOREACH name IN ARRAY contents LOOP
        EXECUTE format('CREATE POLICY read ON %I FOR SELECT USING (space_id = readable_space())', name);
        EXECUTE format('CREATE POLICY remove ON %I FOR DELETE USING (space_id = writable_space())', name);
    END LOOP;
    FOREACH name IN ARRAY contents || '{storage_usage}' LOOP
        EXECUTE format('CREATE POLICY add ON %I FOR INSERT WITH CHECK (space_id = writable_space())', name);
        EXECUTE format('CREATE POLICY change ON %I FOR UPDATE USING (space_id = writable_space())', name);
    END LOOP;

    FOREACH name IN ARRAY ARRAY['quotas', 'settings', 'groups', 'group_members', 'agents', 'identity_providers', 'retention'] LOOP
        EXECUTE format('CREATE POLICY manage ON %I USING (caller_manages())', name);
    END LOOP;

    -- Cairn itself erases a member or an organization, so that whoever asks gains no sight of what goes.
    FOREACH name IN ARRAY ARRAY[
        'members', 'groups', 'agents', 'credentials', 'passwords', 'password_attempts', 'identities', 'identity_providers',
        'domains', 'domain_proposals', 'settings', 'device_logins', 'hook_health', 'connections', 'scim_tokens']
    LOOP
        EXECUTE format(
            $policy$CREATE POLICY erase ON %I USING (caller_actor() = 'system' AND caller_setting('cairn.access') = 'erase')$policy$,
            name);
    END LOOP;
END $$;

-- The directory.

CREATE POLICY manage ON organization_keys USING (caller_actor() = 'operator');
CREATE POLICY add ON members FOR INSERT WITH CHECK (caller_manages_role(role));
CREATE POLICY change ON members FOR UPDATE USING (caller_manages_role(role));
CREATE POLICY accept_invitation ON members FOR UPDATE
    USING (caller_actor() = 'anonymous' AND status = 'invited')
    WITH CHECK (caller_actor() = 'anonymous' AND status = 'active');

-- A policy cannot compare a row with what it was, so those rules are triggers.
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = TG_ARGV[0] || ' violates row-level security';
END $$;

-- Nobody who has joined becomes invited again, or a service account: either would let an admin act as them.
CREATE TRIGGER stay_themselves BEFORE UPDATE ON members FOR EACH ROW
    WHEN (caller_actor() IS NOT NULL AND (
        NEW.service_account <> OLD.service_account OR NEW.joined < OLD.joined OR (NEW.status = 'invited' AND NEW.joined)))
    EXECUTE FUNCTION refuse('taking a member''s place');

-- An identity provider adds people, ends their access and keeps groups. It gives nobody a role.

CREATE POLICY check_or_manage ON scim_tokens USING (caller_actor() = 'anonymous' OR caller_manages_role('owner'));
CREATE POLICY provision ON groups USING (caller_actor() = 'provisioner');
CREATE POLICY provision ON group_members USING (caller_actor() = 'provisioner');
CREATE POLICY provision_new ON members FOR INSERT WITH CHECK (
    caller_actor() = 'provisioner' AND role = 'member' AND NOT joined AND NOT service_account);
CREATE POLICY provision ON members FOR UPDATE USING (caller_actor() = 'provisioner' AND NOT service_account);
CREATE TRIGGER keep_their_role BEFORE UPDATE OF role ON members FOR EACH ROW
    WHEN (caller_actor() = 'provisioner' AND NEW.role <> OLD.role)
    EXECUTE FUNCTION refuse('a role from an identity provider');
CREATE POLICY provision ON spaces FOR INSERT WITH CHECK (caller_actor() = 'provisioner' AND kind = 'private');
CREATE POLICY provision_read ON credentials FOR SELECT USING (caller_actor() = 'provisioner');
CREATE POLICY provision_revoke ON credentials FOR UPDATE USING (caller_actor() = 'provisioner')
    WITH CHECK (caller_actor() = 'provisioner' AND revoked_at IS NOT NULL);

-- Signing in. An anonymous caller is one whose credential is being checked.

CREATE POLICY check_or_issue ON credentials USING (caller_actor() IN ('anonymous', 'operator'));
CREATE POLICY read_own ON credentials FOR SELECT USING (
    member_id = caller_member() AND (caller_agent() IS NULL OR agent_id = caller_agent()));
CREATE POLICY manage_own ON credentials USING (caller_may_write() AND caller_is_person(member_id));
CREATE POLICY own_runs ON credentials USING (
    kind = 'run' AND member_id = caller_member() AND (caller_agent() IS NULL OR agent_id = caller_agent())
    AND (read_only OR caller_may_write()) AND caller_setting('cairn.audience') = 'member');
-- All that an admin gets for someone else: a service account's tokens, and invitations.
CREATE POLICY for_others ON credentials USING (
    caller_is_admin() AND CASE kind
        WHEN 'token' THEN is_listed('cairn.service_accounts', member_id)
        WHEN 'invitation' THEN is_listed('cairn.invitee', member_id) END);

CREATE POLICY own ON passwords USING (caller_actor() = 'anonymous' OR caller_is_person(member_id));
CREATE POLICY own ON identities USING (caller_actor() = 'anonymous' OR caller_is_person(member_id));
CREATE POLICY count ON password_attempts USING (caller_actor() = 'anonymous');
CREATE POLICY wait ON device_logins USING (caller_actor() = 'anonymous');
CREATE POLICY read ON device_logins FOR SELECT USING (caller_is_person(caller_member()));
CREATE POLICY decide ON device_logins FOR UPDATE USING (decided_by IS NULL)
    WITH CHECK (caller_is_person(decided_by) AND caller_may_write());

CREATE POLICY own ON hook_health USING (member_id = caller_member() AND caller_may_write() AND caller_role() IS NOT NULL);
CREATE POLICY read ON hook_health FOR SELECT USING (caller_is_admin());

-- Whoever writes to a space can drop the replies about it, and nobody can open another's.
CREATE POLICY own ON replies USING (
    asker_id = caller_member() OR space_id = writable_space() OR caller_actor() IN ('provisioner', 'system'));

-- Spaces and domains.

CREATE POLICY read ON spaces FOR SELECT USING (
    member_id = caller_member() OR member_id IS NULL OR caller_actor() IN ('operator', 'system'));
CREATE POLICY add ON spaces FOR INSERT WITH CHECK (
    CASE kind WHEN 'runtime' THEN member_id = caller_member() ELSE caller_manages() END);
CREATE POLICY tend ON spaces FOR UPDATE USING (caller_actor() = 'system');
CREATE POLICY abandon ON spaces FOR UPDATE USING (kind = 'domain' AND caller_governs(id)) WITH CHECK (kind = 'erased');
CREATE POLICY remove ON spaces FOR DELETE USING (kind = 'erased' AND id = writable_space());

-- An admin sees that a domain exists, and can appoint its owner, but reads nothing in it.
CREATE POLICY read ON domains FOR SELECT USING (
    (visibility = 'organization' AND caller_role() IS NOT NULL) OR is_listed('cairn.domains', id) OR caller_is_admin());
CREATE POLICY add ON domains FOR INSERT WITH CHECK (caller_manages());
CREATE POLICY change ON domains FOR UPDATE USING (caller_governs(id));
CREATE POLICY remove ON domains FOR DELETE USING (caller_governs(id));

CREATE POLICY add ON grants FOR INSERT WITH CHECK (
    caller_governs(domain_id) OR (caller_manages() AND member_id IS NOT NULL AND role = 'owner'));
CREATE POLICY change ON grants FOR UPDATE
    USING (caller_governs(domain_id) OR caller_manages())
    WITH CHECK (caller_governs(domain_id) OR (caller_manages() AND member_id IS NOT NULL AND role = 'owner'));
CREATE POLICY remove ON grants FOR DELETE USING (caller_governs(domain_id));

-- What spaces hold.

-- A scratchpad is closed even to the member's other agents.
CREATE POLICY own ON scratchpads AS RESTRICTIVE
    USING (owner_id = coalesce(caller_agent(), caller_member()) OR caller_actor() = 'system');
-- A connection holds its source's token, so it is closed to readers and to agents.
CREATE POLICY keepers ON connections AS RESTRICTIVE
    USING (caller_actor() = 'system' OR (caller_actor() = 'person' AND space_id IN (editable_space(), owned_space())));
CREATE POLICY chosen_by_a_person ON capture_preferences AS RESTRICTIVE FOR INSERT WITH CHECK (caller_actor() = 'person');
CREATE POLICY changed_by_a_person ON capture_preferences AS RESTRICTIVE FOR UPDATE USING (caller_actor() = 'person');
CREATE POLICY kept_by_agents ON capture_preferences AS RESTRICTIVE FOR DELETE USING (caller_actor() <> 'agent');

-- Only a person reviews. An agent erases nothing, and does not rewrite what a person has settled.
CREATE POLICY reviewed_by_a_person ON memories AS RESTRICTIVE FOR INSERT
    WITH CHECK (review <> 'reviewed' OR caller_actor() = 'person');
CREATE POLICY kept_by_agents ON memories AS RESTRICTIVE FOR DELETE USING (caller_actor() <> 'agent');
CREATE TRIGGER settled_by_a_person BEFORE UPDATE ON memories FOR EACH ROW
    WHEN (caller_actor() = 'agent' AND (OLD.review = 'reviewed' OR OLD.status = 'canonical') AND
        (NEW.title, NEW.text, NEW.observations, NEW.metadata, NEW.kind, NEW.review, NEW.status, NEW.tags, NEW.workspace)
        IS DISTINCT FROM
        (OLD.title, OLD.text, OLD.observations, OLD.metadata, OLD.kind, OLD.review, OLD.status, OLD.tags, OLD.workspace))
    EXECUTE FUNCTION refuse('an agent''s rewriting of what is settled');

-- A member offers their own text to a domain that they read, and its editors decide.
CREATE POLICY add ON domain_proposals FOR INSERT WITH CHECK (
    space_id = readable_space() AND caller_is_person(member_id) AND caller_may_write() AND state = 'waiting');
CREATE POLICY read ON domain_proposals FOR SELECT USING (space_id = editable_space() OR caller_is_person(member_id));
CREATE POLICY decide ON domain_proposals FOR UPDATE USING (space_id = writable_space());
CREATE POLICY retract ON domain_proposals FOR DELETE USING (caller_is_person(member_id) AND caller_may_write());

CREATE POLICY count ON llm_usage USING (caller_actor() = 'system');
CREATE POLICY add ON erasures FOR INSERT WITH CHECK (caller_actor() = 'system' OR space_id = writable_space());
CREATE POLICY read ON erasures FOR SELECT USING (caller_actor() = 'system' OR caller_is_admin() OR space_id = readable_space());

-- The audit log. Nobody writes in another's name, and an event is chained once and never changed.

CREATE POLICY add ON events FOR INSERT WITH CHECK (
    actor = caller_actor() AND position IS NULL
    AND member_id IS NOT DISTINCT FROM caller_member() AND agent_id IS NOT DISTINCT FROM caller_agent());
CREATE POLICY read ON events FOR SELECT USING (
    caller_actor() = 'system' OR caller_is_admin() OR caller_is_person(member_id) OR space_id = owned_space());
CREATE POLICY chain ON events FOR UPDATE USING (caller_actor() = 'system' AND position IS NULL) WITH CHECK (true);
CREATE POLICY expire ON events FOR DELETE USING (
    caller_actor() = 'system' AND position IS NOT NULL AND occurred_at < now() - interval '30 days');
CREATE POLICY chain ON audit_heads USING (caller_actor() IN ('system', 'operator'));

-- A receipt hints at what its member asked. The runtime role cannot read that column but through this.
CREATE VIEW receipts WITH (security_barrier) AS
    SELECT org_id, id, occurred_at, action, agent_id, space_id, detail, receipt FROM events
    WHERE org_id = caller_org() AND (caller_actor() = 'system' OR caller_is_person(member_id));
