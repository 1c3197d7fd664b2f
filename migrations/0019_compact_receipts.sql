-- A receipt as arrays, which take a quarter of the room of its JSON. Earlier events keep theirs until they expire.

ALTER TABLE events
    ADD given_ids       uuid[],
    -- Null if all are 1.
    ADD given_revisions integer[],
    -- Null if none is from a domain.
    ADD given_domains   text[];

-- The JSON is what an event's MAC covers.
CREATE OR REPLACE VIEW receipts WITH (security_barrier) AS
    SELECT org_id, id, occurred_at, action, agent_id, space_id, detail,
           CASE WHEN receipt IS NOT NULL OR given_ids IS NULL THEN receipt ELSE to_jsonb(ARRAY(
               SELECT jsonb_strip_nulls(jsonb_build_object('id', memory, 'revision', coalesce(revision, 1), 'domain', domain))
               FROM unnest(given_ids, given_revisions, given_domains) AS given (memory, revision, domain))) END AS receipt,
           CASE WHEN receipt IS NULL THEN given_ids ELSE ARRAY(
               SELECT (given ->> 'id')::uuid FROM jsonb_array_elements(receipt) AS given) END AS memory_ids
    FROM events WHERE org_id = caller_org() AND (caller_actor() = 'system' OR caller_is_person(member_id));
