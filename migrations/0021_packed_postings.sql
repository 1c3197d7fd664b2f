-- Postings are packed, and a search reads several domains at once.
DO $$
DECLARE
    name text;
BEGIN
    -- An entry is eight bytes: a passage's id, the term's frequency there, and the passage's length. A term's
    -- newest entries lie in its own row, and the earlier ones in blocks of up to 128, all in the order of their ids.
    ALTER TABLE terms NO FORCE ROW LEVEL SECURITY, ADD recent bytea NOT NULL DEFAULT '';
    ALTER TABLE postings NO FORCE ROW LEVEL SECURITY;
    CREATE TABLE packed AS (
        SELECT org_id, space_id, term, max(passage_id) AS last_passage,
               string_agg(int4send(passage_id) || int2send(frequency) || int2send(length), '' ORDER BY passage_id) AS entries
        FROM (SELECT *, (row_number() OVER (PARTITION BY org_id, space_id, term ORDER BY passage_id) - 1) / 128 AS block
              FROM postings) numbered
        GROUP BY org_id, space_id, term, block);
    TRUNCATE postings;
    ALTER TABLE postings DROP CONSTRAINT postings_pkey, DROP frequency, DROP length, ADD entries bytea NOT NULL;
    ALTER TABLE postings RENAME passage_id TO last_passage;
    ALTER TABLE postings ADD PRIMARY KEY (org_id, space_id, term, last_passage);
    INSERT INTO postings (org_id, space_id, term, last_passage, entries)
    SELECT org_id, space_id, term, last_passage, entries FROM packed WHERE octet_length(entries) = 1024;
    INSERT INTO terms (org_id, space_id, term, passages, recent)
    SELECT org_id, space_id, term, 0, entries FROM packed WHERE octet_length(entries) < 1024
    ON CONFLICT (org_id, space_id, term) DO UPDATE SET recent = excluded.recent;
    DROP TABLE packed;
    ALTER TABLE terms FORCE ROW LEVEL SECURITY;
    ALTER TABLE postings FORCE ROW LEVEL SECURITY;

    CREATE FUNCTION unpacked(entries bytea) RETURNS TABLE (passage_id integer, length integer)
    LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $body$
        SELECT (get_byte(entries, at) << 24) + (get_byte(entries, at + 1) << 16) + (get_byte(entries, at + 2) << 8) + get_byte(entries, at + 3),
               (get_byte(entries, at + 6) << 8) + get_byte(entries, at + 7)
        FROM generate_series(0, octet_length(entries) - 8, 8) AS at
    $body$;

    -- The verdict lists those that the caller may read. It opens only what a search reads, and nothing for writing.
    CREATE FUNCTION enter_domains(entered uuid[]) RETURNS void LANGUAGE plpgsql AS $body$
    DECLARE
        org uuid := caller_org();
        readable text;
    BEGIN
        IF caller_role() IS NOT NULL THEN
            SELECT string_agg(id::text, ' ') INTO readable FROM domains WHERE org_id = org AND id = ANY (entered)
               AND ((visibility = 'organization' AND caller_role() <> 'subject') OR is_listed('cairn.domains', id));
        END IF;
        EXECUTE format(
            'SET LOCAL cairn.reads = %1$L; SET LOCAL cairn.edits = %2$L; SET LOCAL cairn.writes = %2$L; SET LOCAL cairn.owns = %2$L',
            concat(readable), '');
    END $body$;

    CREATE OR REPLACE FUNCTION readable_space() RETURNS uuid LANGUAGE sql STABLE PARALLEL SAFE
        RETURN CASE WHEN octet_length(current_setting('cairn.reads', true)) = 36 THEN current_setting('cairn.reads', true) END::uuid;
    FOREACH name IN ARRAY ARRAY['space_totals', 'centroids', 'terms', 'postings', 'passages', 'memories', 'links', 'proposals'] LOOP
        EXECUTE format($policy$ALTER POLICY read ON %I USING (is_listed('cairn.reads', space_id))$policy$, name);
    END LOOP;
    -- In this form the index applies it, once for a whole scan.
    ALTER POLICY read ON vectors USING (space_id = ANY (string_to_array(current_setting('cairn.reads', true), ' ')::uuid[]));
END $$;
