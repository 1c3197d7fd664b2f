-- Row-level security: the second, independent decision on every access.
--
-- The policies trust the transaction's settings only for who is asking. Membership and grants they
-- read themselves. Each reads only tables whose policies stand above it here, so none recurses.
-- Calls are wrapped in (SELECT ...) so that they run once a statement, not once a row.

DO $$
DECLARE
    tenant_table regclass;
BEGIN
    FOR tenant_table IN
        SELECT c.oid FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
        WHERE c.relnamespace = current_schema()::regnamespace AND c.relkind IN ('r', 'p')
          AND a.attname = 'org_id' AND c.relname <> 'jobs' AND pg_has_role(c.relowner, 'USAGE')
    LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', tenant_table);
    END LOOP;
END $$;

-- The directory.

CREATE POLICY read ON members FOR SELECT USING (org_id = (SELECT caller_org()));
CREATE POLICY read ON agents FOR SELECT USING (org_id = (SELECT caller_org()));

-- Whether the caller is an active member, in person or through an enabled agent.
CREATE FUNCTION caller_is_active() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM members m
        WHERE m.org_id = caller_org() AND m.id = caller_member() AND m.status = 'active'
          AND (caller_agent() IS NULL OR EXISTS (
              SELECT FROM agents a WHERE a.org_id = m.org_id AND a.id = caller_agent() AND NOT a.disabled)));
END $$;

CREATE POLICY manage ON members USING (org_id = (SELECT caller_org()) AND caller_actor() = 'operator');
CREATE POLICY manage ON agents USING (org_id = (SELECT caller_org()) AND caller_actor() = 'operator');

CREATE POLICY own ON credentials USING (
    org_id = (SELECT caller_org())
    AND (caller_actor() IN ('operator', 'anonymous') OR (caller_actor() = 'person' AND member_id = caller_member())));

CREATE POLICY own ON spaces USING (
    org_id = (SELECT caller_org()) AND (member_id = caller_member() OR caller_actor() = 'operator'));

-- What spaces hold. A transaction enters one space at a time and sees nothing of any other.

CREATE FUNCTION entered_space(writing boolean) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF caller_actor() = 'system' THEN
        RETURN caller_setting('cairn.space')::uuid;
    END IF;
    RETURN (
        SELECT s.id FROM spaces s
        WHERE s.org_id = caller_org() AND s.id = caller_setting('cairn.space')::uuid
          AND s.member_id = caller_member() AND caller_setting('cairn.audience') = 'member'
          AND (NOT writing OR caller_setting('cairn.access') = 'write')
          AND caller_is_active());
END $$;

DO $$
DECLARE
    content text;
    readable text := 'org_id = (SELECT caller_org()) AND space_id = (SELECT entered_space(false))';
    writable text := 'org_id = (SELECT caller_org()) AND space_id = (SELECT entered_space(true))';
BEGIN
    FOREACH content IN ARRAY
        ARRAY['space_totals', 'memories', 'revisions', 'passages', 'postings', 'terms', 'vectors', 'idempotency_keys']
    LOOP
        EXECUTE format('CREATE POLICY read ON %I FOR SELECT USING (%s)', content, readable);
        EXECUTE format('CREATE POLICY add ON %I FOR INSERT WITH CHECK (%s)', content, writable);
        EXECUTE format('CREATE POLICY change ON %I FOR UPDATE USING (%s)', content, writable);
        EXECUTE format('CREATE POLICY remove ON %I FOR DELETE USING (%s)', content, writable);
    END LOOP;
END $$;

-- The audit log is append-only, and nobody writes in another's name.

CREATE POLICY add ON events FOR INSERT WITH CHECK (
    org_id = (SELECT caller_org()) AND actor = caller_actor()
    AND member_id IS NOT DISTINCT FROM caller_member() AND agent_id IS NOT DISTINCT FROM caller_agent());
CREATE POLICY read ON events FOR SELECT USING (
    org_id = (SELECT caller_org()) AND caller_actor() = 'operator');
