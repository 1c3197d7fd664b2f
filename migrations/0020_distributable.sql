-- What Citus needs in order to distribute the tables by organization.

-- It refuses ON UPDATE CASCADE on a key that holds org_id, so claims now follow their mentions by a statement.
ALTER TABLE claims NO FORCE ROW LEVEL SECURITY;
ALTER TABLE mentions NO FORCE ROW LEVEL SECURITY;
ALTER TABLE claims
    DROP CONSTRAINT claims_org_id_space_id_memory_id_subject_key_subject_id_fkey,
    DROP CONSTRAINT claims_org_id_space_id_memory_id_object_key_object_id_fkey,
    ADD CONSTRAINT claims_subject_fkey FOREIGN KEY (org_id, space_id, memory_id, subject_key, subject_id) REFERENCES mentions
        ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    ADD CONSTRAINT claims_object_fkey FOREIGN KEY (org_id, space_id, memory_id, object_key, object_id) REFERENCES mentions
        ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE claims FORCE ROW LEVEL SECURITY;
ALTER TABLE mentions FORCE ROW LEVEL SECURITY;

-- The organization is now a variable. Compared with a function's result, it would be looked for on every shard.
CREATE OR REPLACE FUNCTION enter_space(entered uuid, writing boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    org uuid := caller_org();
    space record;
    held text[];
    reads boolean := caller_actor() = 'system';
    edits boolean := reads;
    owns boolean := false;
BEGIN
    IF caller_actor() = 'host' THEN
        reads := EXISTS (SELECT FROM spaces WHERE org_id = org AND id = entered AND kind = 'subject' AND agent_id = hosted_agent());
    ELSIF caller_role() IS NOT NULL THEN
        SELECT kind, member_id, agent_id INTO space FROM spaces WHERE org_id = org AND id = entered;
        IF space.kind = 'domain' THEN
            reads := EXISTS (SELECT FROM domains WHERE org_id = org AND id = entered
                                AND ((visibility = 'organization' AND caller_role() <> 'subject') OR is_listed('cairn.domains', id)));
            held := ARRAY(SELECT role FROM grants WHERE org_id = org AND domain_id = entered AND grantee_id = ANY (
                caller_member() || ARRAY(SELECT group_id FROM group_members WHERE org_id = org AND member_id = caller_member())));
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
                INTO reads, edits FROM agents WHERE org_id = org AND id = caller_agent();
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

-- Citus copies a restrictive policy to a new shard as a permissive one, which would open a whole organization to
-- each of its members. So there each command gets one policy that joins all that apply to it, as Postgres would.
-- Those that were written stay, for a role that no server may have. Without Citus, as after a restore, this is undone.
CREATE FUNCTION join_policies(on_citus boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    change text;
    holder name := CASE WHEN on_citus THEN 'pg_read_server_files' ELSE 'public' END;
BEGIN
    FOREACH change IN ARRAY ARRAY(
        WITH own AS (
            SELECT tablename, policyname, roles, cmd, permissive = 'PERMISSIVE' AS permits, policyname ^@ 'joined_' AS is_joined,
                   '(' || qual || ')' AS reads, '(' || coalesce(with_check, qual) || ')' AS writes
            FROM pg_policies WHERE schemaname = current_schema
              AND tablename IN (SELECT tablename FROM pg_policies WHERE policyname = 'tenant')
        ), rules AS (
            SELECT tablename, concat('FOR ', command,
                CASE WHEN command <> 'INSERT' THEN format(' USING ((%s) AND %s)',
                    coalesce(string_agg(reads, ' OR ' ORDER BY policyname) FILTER (WHERE permits), 'false'),
                    string_agg(reads, ' AND ' ORDER BY policyname) FILTER (WHERE NOT permits)) END,
                CASE WHEN command IN ('INSERT', 'UPDATE') THEN format(' WITH CHECK ((%s) AND %s)',
                    coalesce(string_agg(writes, ' OR ' ORDER BY policyname) FILTER (WHERE permits), 'false'),
                    string_agg(writes, ' AND ' ORDER BY policyname) FILTER (WHERE NOT permits)) END) AS rule
            FROM own JOIN unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) AS command ON cmd IN (command, 'ALL')
            WHERE on_citus AND NOT is_joined GROUP BY tablename, command
        ), joined AS (
            SELECT tablename, ('joined_' || md5(rule))::name AS policyname, rule FROM rules
        )
        SELECT CASE
            WHEN own.policyname IS NULL THEN format('CREATE POLICY %I ON %I %s', policyname, tablename, rule)
            WHEN is_joined THEN format('DROP POLICY %I ON %I', policyname, tablename)
            ELSE format('ALTER POLICY %I ON %I TO %s', policyname, tablename, holder) END
        FROM own FULL JOIN joined USING (tablename, policyname)
        WHERE own.policyname IS NULL OR CASE WHEN is_joined THEN rule IS NULL ELSE roles <> ARRAY[holder] END)
    LOOP
        EXECUTE change;
    END LOOP;
END $$;

-- On Citus, distributes the tenants' tables that are not yet, with their rows. A later migration calls it
-- between making a table and giving that its foreign keys, and after any change to a policy.
CREATE FUNCTION distribute_tables() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    on_citus boolean := EXISTS (SELECT FROM pg_extension WHERE extname = 'citus');
    tables regclass[];
    forced regclass[];
    one regclass;
    key record;
    deferred_keys text[] := '{}';
    addition text;
BEGIN
    PERFORM join_policies(on_citus);
    IF NOT on_citus THEN
        RETURN;
    END IF;
    -- Each comes after those that it refers to.
    tables := ARRAY(
        WITH RECURSIVE below (relation, depth) AS (
            SELECT oid, 0 FROM pg_class JOIN pg_attribute ON attrelid = oid AND attname = 'org_id'
            WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace = current_schema::regnamespace
            UNION SELECT conrelid, depth + 1 FROM below JOIN pg_constraint ON confrelid = relation AND conrelid <> relation)
        SELECT relation FROM below WHERE relation NOT IN (SELECT logicalrelid FROM pg_dist_partition)
        GROUP BY relation ORDER BY max(depth), relation);
    IF tables = '{}' THEN
        RETURN;
    END IF;

    -- Policies call these, and those that were made before Citus came are not on its workers.
    PERFORM create_distributed_function(oid::regprocedure) FROM pg_proc p
    WHERE pronamespace = current_schema::regnamespace AND pg_has_role(proowner, 'USAGE')
      AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = p.oid AND deptype = 'e')
    ORDER BY oid;
    -- Their checks would be pending on the shards, which could then not be altered.
    FOR key IN SELECT conrelid::regclass AS relation, conname, pg_get_constraintdef(oid) AS definition
               FROM pg_constraint WHERE condeferred AND conrelid = ANY (tables)
    LOOP
        EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', key.relation, key.conname);
        deferred_keys := deferred_keys || format('ALTER TABLE %s ADD CONSTRAINT %I %s', key.relation, key.conname, key.definition);
    END LOOP;
    -- Rows travel by COPY, which row-level security refuses.
    forced := ARRAY(SELECT oid FROM pg_class WHERE relforcerowsecurity AND coalesce(pg_partition_root(oid), oid) = ANY (tables));
    FOREACH one IN ARRAY forced LOOP
        EXECUTE format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', one);
    END LOOP;
    IF 'organizations'::regclass NOT IN (SELECT logicalrelid FROM pg_dist_partition) THEN
        PERFORM create_reference_table('organizations');
    END IF;
    FOREACH one IN ARRAY tables LOOP
        PERFORM create_distributed_table(one, 'org_id', colocate_with => coalesce(
            (SELECT logicalrelid::text FROM pg_dist_partition WHERE logicalrelid = 'quotas'::regclass), 'default'));
    END LOOP;
    -- No erasure would reach the copy that stays on the coordinator.
    IF 'spaces'::regclass = ANY (tables) THEN
        tables := 'organizations'::regclass || tables;
    END IF;
    FOREACH one IN ARRAY tables LOOP
        PERFORM truncate_local_data_after_distributing_table(one);
    END LOOP;
    FOREACH addition IN ARRAY deferred_keys LOOP
        EXECUTE addition;
    END LOOP;
    FOREACH one IN ARRAY forced LOOP
        EXECUTE format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', one);
    END LOOP;
END $$;
