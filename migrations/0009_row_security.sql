-- Row-level security: the second, independent decision on every access.
--
-- The policies trust the transaction's settings only for who is asking. Standing, roles and grants
-- they read themselves, from tables whose own read policies read nothing, so none recurses. Calls
-- are wrapped in (SELECT ...) where that makes them run once a statement instead of once a row.

DO $$
DECLARE
    tenant_table text;
BEGIN
    FOREACH tenant_table IN ARRAY ARRAY[
        'quotas', 'organization_keys', 'members', 'groups', 'group_members', 'agents', 'credentials',
        'passwords', 'password_attempts', 'identity_providers', 'identities', 'spaces', 'domains',
        'grants', 'space_totals', 'storage_usage', 'memories', 'revisions', 'passages', 'postings',
        'terms', 'vectors', 'centroids', 'links', 'idempotency_keys', 'events', 'audit_heads',
        'proposals', 'rejections', 'domain_proposals', 'sources', 'lifecycle_runs', 'retention',
        'llm_usage', 'tombstones', 'erasures', 'settings', 'device_logins', 'hook_health',
        'former_workspaces', 'tags', 'entities', 'entity_keys', 'mentions',
        'claims', 'relations', 'scratchpads', 'traces', 'connections', 'sync_runs', 'sync_items',
        'migration_runs', 'migrated_records', 'scim_tokens']
    LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', tenant_table);
        -- Restrictive, so that no policy below can reach past the organization.
        EXECUTE format('CREATE POLICY tenant ON %I AS RESTRICTIVE USING (org_id = (SELECT caller_org()))', tenant_table);
    END LOOP;

    -- A partition that is named directly has only its own policies, and it has none.
    FOR part IN 0..15 LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', 'vectors_' || part);
    END LOOP;

    -- What decisions are made from can be read throughout its organization.
    FOREACH tenant_table IN ARRAY ARRAY[
        'quotas', 'organization_keys', 'members', 'groups', 'group_members', 'agents',
        'identity_providers', 'grants', 'storage_usage', 'retention', 'settings']
    LOOP
        EXECUTE format('CREATE POLICY read ON %I FOR SELECT USING (true)', tenant_table);
    END LOOP;
END $$;

-- Who the caller is.

-- Null unless the caller is an active member, in person or through an agent that they may use.
CREATE FUNCTION caller_role() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT m.role FROM members m
        WHERE m.org_id = caller_org() AND m.id = caller_member() AND m.status = 'active'
          AND (caller_agent() IS NULL OR EXISTS (
              SELECT FROM agents a
              WHERE a.org_id = caller_org() AND a.id = caller_agent() AND NOT a.disabled
                AND (a.allowed_members IS NULL OR m.id = ANY (a.allowed_members)))));
END $$;

CREATE FUNCTION caller_may_write() RETURNS boolean LANGUAGE sql STABLE
    RETURN caller_actor() = 'operator' OR caller_setting('cairn.access') = 'write';

CREATE FUNCTION caller_is_admin() RETURNS boolean LANGUAGE sql STABLE
    RETURN caller_actor() = 'operator' OR (caller_actor() = 'person' AND caller_role() IN ('admin', 'owner'));

CREATE FUNCTION caller_manages() RETURNS boolean LANGUAGE sql STABLE
    RETURN caller_may_write() AND caller_is_admin();

CREATE FUNCTION caller_is_person(member uuid) RETURNS boolean LANGUAGE sql STABLE
    RETURN caller_actor() = 'person' AND member = caller_member() AND caller_role() IS NOT NULL;

-- Whether the caller's member holds one of these roles on a domain, directly or through a group.
CREATE FUNCTION member_holds(domain uuid, roles text[]) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN caller_role() IS NOT NULL AND EXISTS (
        SELECT FROM grants g
        WHERE g.org_id = caller_org() AND g.domain_id = domain AND g.role = ANY (roles)
          AND (g.member_id = caller_member() OR g.group_id IN (
              SELECT group_id FROM group_members WHERE org_id = caller_org() AND member_id = caller_member())));
END $$;

CREATE FUNCTION caller_manages_domain(domain uuid) RETURNS boolean LANGUAGE sql STABLE
    RETURN caller_actor() = 'person' AND caller_may_write() AND member_holds(domain, '{owner}');

CREATE FUNCTION caller_reads_domain(domain uuid, visibility text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF visibility = 'organization' THEN
        RETURN caller_role() IS NOT NULL;
    END IF;
    RETURN caller_setting('cairn.audience') = 'member'
        AND member_holds(domain, '{reader,editor,owner}')
        AND (caller_agent() IS NULL OR EXISTS (
            SELECT FROM grants g
            WHERE g.org_id = caller_org() AND g.domain_id = domain AND g.agent_id = caller_agent()));
END $$;

-- The directory.

CREATE POLICY manage ON quotas USING ((SELECT caller_manages()));
CREATE POLICY manage ON settings USING ((SELECT caller_manages()));
CREATE POLICY manage ON groups USING ((SELECT caller_manages()));
CREATE POLICY manage ON group_members USING ((SELECT caller_manages()));
CREATE POLICY manage ON agents USING ((SELECT caller_manages()));
CREATE POLICY manage ON identity_providers USING ((SELECT caller_manages()));
CREATE POLICY manage ON organization_keys USING (caller_actor() = 'operator');

CREATE FUNCTION stored_member(member uuid) RETURNS members LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT m FROM members m WHERE m.org_id = caller_org() AND m.id = member);
END $$;

-- Only owners make or change owners.
CREATE FUNCTION caller_manages_role(role text) RETURNS boolean LANGUAGE sql STABLE
    RETURN caller_manages() AND (role <> 'owner' OR caller_actor() = 'operator' OR caller_role() = 'owner');

CREATE POLICY add ON members FOR INSERT WITH CHECK (caller_manages_role(role));
CREATE POLICY change ON members FOR UPDATE USING (caller_manages_role(role));
-- Nobody who has joined becomes invited again, or a service account: either would let an admin act as them.
CREATE POLICY stay_themselves ON members AS RESTRICTIVE FOR UPDATE USING (true) WITH CHECK (
    service_account = (stored_member(id)).service_account
    AND joined >= (stored_member(id)).joined AND (status <> 'invited' OR NOT joined));
CREATE POLICY accept_invitation ON members FOR UPDATE
    USING (caller_actor() = 'anonymous' AND status = 'invited')
    WITH CHECK (caller_actor() = 'anonymous' AND status = 'active');

-- An identity provider adds people, ends their access and keeps groups. It gives nobody a role.

CREATE POLICY check_or_manage ON scim_tokens
    USING (caller_actor() = 'anonymous' OR (SELECT caller_manages_role('owner')));
CREATE POLICY provision ON groups USING (caller_actor() = 'provisioner');
CREATE POLICY provision ON group_members USING (caller_actor() = 'provisioner');
CREATE POLICY provision_new ON members FOR INSERT WITH CHECK (
    caller_actor() = 'provisioner' AND role = 'member' AND NOT joined AND NOT service_account);
CREATE POLICY provision ON members FOR UPDATE USING (caller_actor() = 'provisioner' AND NOT service_account)
    WITH CHECK (caller_actor() = 'provisioner' AND role = (stored_member(id)).role);
CREATE POLICY provision ON spaces FOR INSERT WITH CHECK (caller_actor() = 'provisioner' AND kind = 'private');
CREATE POLICY provision_read ON credentials FOR SELECT USING (caller_actor() = 'provisioner');
CREATE POLICY provision_revoke ON credentials FOR UPDATE USING (caller_actor() = 'provisioner')
    WITH CHECK (caller_actor() = 'provisioner' AND revoked_at IS NOT NULL);

-- Signing in. An anonymous caller is one whose credential is being checked.

CREATE POLICY check_or_issue ON credentials USING (caller_actor() IN ('anonymous', 'operator'));
CREATE POLICY read_own ON credentials FOR SELECT USING (
    member_id = caller_member() AND (caller_agent() IS NULL OR agent_id = caller_agent()));
CREATE POLICY manage_own ON credentials USING (
    member_id = caller_member() AND caller_may_write() AND caller_is_person(member_id));
CREATE POLICY own_runs ON credentials USING (
    kind = 'run' AND member_id = caller_member() AND (caller_agent() IS NULL OR agent_id = caller_agent())
    AND (read_only OR caller_may_write()) AND caller_setting('cairn.audience') = 'member');
-- All that an admin gets for someone else: a service account's tokens, and invitations.
CREATE POLICY for_others ON credentials USING (
    (SELECT caller_is_admin()) AND CASE kind
        WHEN 'token' THEN (stored_member(member_id)).service_account
        WHEN 'invitation' THEN (stored_member(member_id)).status = 'invited' END);

CREATE POLICY own ON passwords USING (caller_actor() = 'anonymous' OR caller_is_person(member_id));
CREATE POLICY own ON identities USING (caller_actor() = 'anonymous' OR caller_is_person(member_id));
CREATE POLICY count ON password_attempts USING (caller_actor() = 'anonymous');
CREATE POLICY wait ON device_logins USING (caller_actor() = 'anonymous');
CREATE POLICY read ON device_logins FOR SELECT USING (caller_is_person(caller_member()));
CREATE POLICY decide ON device_logins FOR UPDATE USING (decided_by IS NULL)
    WITH CHECK (caller_is_person(decided_by) AND caller_may_write());

CREATE POLICY own ON hook_health USING (member_id = caller_member() AND caller_may_write() AND caller_role() IS NOT NULL);
CREATE POLICY read ON hook_health FOR SELECT USING ((SELECT caller_is_admin()));

-- Spaces and domains.

CREATE POLICY read ON spaces FOR SELECT USING (
    member_id = caller_member() OR kind = 'domain' OR caller_actor() IN ('operator', 'system'));
CREATE POLICY add ON spaces FOR INSERT WITH CHECK (
    CASE kind WHEN 'runtime' THEN member_id = caller_member() ELSE caller_manages() END);
CREATE POLICY remove ON spaces FOR DELETE USING (kind = 'domain' AND caller_manages_domain(id));

-- An admin sees that a domain exists, and can appoint its owner, but reads nothing in it.
CREATE POLICY read ON domains FOR SELECT USING (caller_reads_domain(id, visibility) OR (SELECT caller_is_admin()));
CREATE POLICY add ON domains FOR INSERT WITH CHECK ((SELECT caller_manages()));
CREATE POLICY change ON domains FOR UPDATE USING (caller_manages_domain(id));

CREATE POLICY add ON grants FOR INSERT WITH CHECK (
    caller_manages_domain(domain_id) OR (caller_manages() AND member_id IS NOT NULL AND role = 'owner'));
CREATE POLICY change ON grants FOR UPDATE
    USING (caller_manages_domain(domain_id) OR caller_manages())
    WITH CHECK (caller_manages_domain(domain_id) OR (caller_manages() AND member_id IS NOT NULL AND role = 'owner'));
CREATE POLICY remove ON grants FOR DELETE USING (caller_manages_domain(domain_id));

-- What spaces hold. A transaction enters one space at a time and sees nothing of any other.

-- The space that was entered, if the caller may read it, or write to it.
CREATE FUNCTION entered_space(writing boolean) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
DECLARE
    entered uuid := caller_setting('cairn.space');
    space spaces;
    allowed boolean;
BEGIN
    IF caller_actor() = 'system' THEN
        RETURN entered;
    END IF;
    SELECT * INTO space FROM spaces WHERE org_id = caller_org() AND id = entered;

    IF space.kind = 'domain' THEN
        allowed := EXISTS (
            SELECT FROM domains WHERE org_id = caller_org() AND id = entered AND caller_reads_domain(id, visibility));
        IF writing THEN
            allowed := allowed AND caller_actor() = 'person' AND member_holds(entered, '{editor,owner}');
        END IF;
    ELSE
        allowed := space.member_id = caller_member() AND caller_setting('cairn.audience') = 'member'
            AND caller_role() IS NOT NULL;
        IF space.kind = 'runtime' AND caller_agent() IS NOT NULL THEN
            allowed := allowed AND space.agent_id = caller_agent() AND EXISTS (
                SELECT FROM agents
                WHERE org_id = caller_org() AND id = caller_agent() AND memory IS NOT NULL
                  AND (NOT writing OR memory ->> 'write' = 'tool'));
        END IF;
    END IF;
    RETURN CASE WHEN allowed AND (NOT writing OR caller_may_write()) THEN entered END;
END $$;

-- A recall reads a dozen tables, so the decision to read is kept to the end of the transaction,
-- for the caller and the space that it was made for. A write is decided again at each statement.
CREATE FUNCTION readable_space() RETURNS uuid LANGUAGE plpgsql STABLE AS $$
DECLARE
    entered text := current_setting('cairn.space', true);
    question text := concat_ws('/', entered, current_setting('cairn.org', true), current_setting('cairn.actor', true),
        current_setting('cairn.member', true), current_setting('cairn.agent', true), current_setting('cairn.audience', true));
BEGIN
    IF question IS DISTINCT FROM current_setting('cairn.decided', true) THEN
        IF entered_space(false) IS NULL THEN
            RETURN NULL;
        END IF;
        question := set_config('cairn.decided', question, true);
    END IF;
    RETURN entered;
END $$;

DO $$
DECLARE
    content text;
    readable text := 'space_id = (SELECT readable_space())';
    writable text := 'space_id = (SELECT entered_space(true))';
BEGIN
    FOREACH content IN ARRAY
        ARRAY['space_totals', 'memories', 'revisions', 'passages', 'postings', 'terms', 'vectors',
              'centroids', 'links', 'idempotency_keys', 'proposals', 'rejections', 'sources',
              'lifecycle_runs', 'tombstones', 'former_workspaces', 'tags', 'entities', 'entity_keys', 'mentions',
              'claims', 'relations', 'scratchpads', 'traces', 'connections', 'sync_runs', 'sync_items',
              'migration_runs', 'migrated_records']
    LOOP
        EXECUTE format('CREATE POLICY read ON %I FOR SELECT USING (%s)', content, readable);
        EXECUTE format('CREATE POLICY add ON %I FOR INSERT WITH CHECK (%s)', content, writable);
        EXECUTE format('CREATE POLICY change ON %I FOR UPDATE USING (%s)', content, writable);
        EXECUTE format('CREATE POLICY remove ON %I FOR DELETE USING (%s)', content, writable);
    END LOOP;
    EXECUTE format('CREATE POLICY add ON storage_usage FOR INSERT WITH CHECK (%s)', writable);
    EXECUTE format('CREATE POLICY change ON storage_usage FOR UPDATE USING (%s)', writable);
END $$;

-- A scratchpad is closed even to the member's other agents.
CREATE POLICY own ON scratchpads AS RESTRICTIVE
    USING (owner_id = (SELECT coalesce(caller_agent(), caller_member())) OR (SELECT caller_actor() = 'system'));

-- Only a person reviews.
CREATE FUNCTION refuse_review() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE insufficient_privilege USING MESSAGE = 'review by other than a person violates row-level security';
END $$;
CREATE TRIGGER reviewed_by_a_person BEFORE UPDATE OF review ON memories FOR EACH ROW
    WHEN (NEW.review = 'reviewed' AND OLD.review <> 'reviewed' AND caller_actor() <> 'person')
    EXECUTE FUNCTION refuse_review();
CREATE POLICY reviewed_by_a_person ON memories AS RESTRICTIVE FOR INSERT
    WITH CHECK (review <> 'reviewed' OR (SELECT caller_actor() = 'person'));

-- A member offers their own text to a domain that they read, and its editors decide.
CREATE POLICY add ON domain_proposals FOR INSERT WITH CHECK (
    space_id = (SELECT readable_space()) AND caller_is_person(member_id) AND caller_may_write() AND state = 'waiting');
CREATE POLICY read ON domain_proposals FOR SELECT USING (
    space_id = (SELECT entered_space(true)) OR caller_is_person(member_id));
CREATE POLICY decide ON domain_proposals FOR UPDATE USING (space_id = (SELECT entered_space(true)));
CREATE POLICY retract ON domain_proposals FOR DELETE USING (caller_is_person(member_id) AND caller_may_write());

-- Retention and erasure. Cairn itself erases a member or an organization, so that whoever asks for
-- it gains no sight of what goes.

CREATE POLICY manage ON retention USING ((SELECT caller_manages()));
CREATE POLICY count ON llm_usage USING (caller_actor() = 'system');
CREATE POLICY add ON erasures FOR INSERT WITH CHECK (caller_actor() = 'system' OR space_id = entered_space(true));
CREATE POLICY read ON erasures FOR SELECT USING (
    (SELECT caller_actor() = 'system' OR caller_is_admin()) OR space_id = (SELECT readable_space()));
CREATE POLICY schedule ON spaces FOR UPDATE USING (caller_actor() = 'system');
CREATE POLICY erase ON spaces FOR DELETE USING (caller_actor() = 'system' AND id = entered_space(true));

DO $$
DECLARE
    personal text;
BEGIN
    FOREACH personal IN ARRAY ARRAY[
        'members', 'groups', 'agents', 'credentials', 'passwords', 'password_attempts', 'identities',
        'identity_providers', 'domain_proposals', 'settings', 'device_logins', 'hook_health', 'connections',
        'scim_tokens']
    LOOP
        EXECUTE format('CREATE POLICY erase ON %I USING ((SELECT caller_setting(''cairn.access'') = ''erase''))', personal);
    END LOOP;
END $$;

-- The audit log. Nobody writes in another's name, and an event is chained once and never changed.

CREATE POLICY add ON events FOR INSERT WITH CHECK (
    actor = caller_actor() AND position IS NULL
    AND member_id IS NOT DISTINCT FROM caller_member() AND agent_id IS NOT DISTINCT FROM caller_agent());
CREATE POLICY read ON events FOR SELECT USING (
    (SELECT caller_actor() = 'system' OR caller_is_admin())
    OR member_id = (SELECT caller_member() WHERE caller_is_person(caller_member()))
    OR space_id = (SELECT entered_space(false) WHERE caller_actor() = 'person'
                   AND member_holds(caller_setting('cairn.space')::uuid, '{owner}')));
CREATE POLICY chain ON events FOR UPDATE USING (caller_actor() = 'system' AND position IS NULL) WITH CHECK (true);
CREATE POLICY expire ON events FOR DELETE USING (
    caller_actor() = 'system' AND position IS NOT NULL AND occurred_at < now() - interval '30 days');
CREATE POLICY chain ON audit_heads USING (caller_actor() IN ('system', 'operator'));
