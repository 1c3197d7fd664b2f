-- The knowledge graph. Mentions and claims record what each memory says, whether or not it counts
-- at the moment. Relations are worked out from the claims of the memories that do.

CREATE TABLE entities (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    id        uuid NOT NULL,
    name      text NOT NULL,
    type      text NOT NULL,
    -- What its type rests on: guessed, found or corrected.
    certainty text NOT NULL,
    hidden    boolean NOT NULL,
    -- How many of the memories that count mention it.
    mentions  integer NOT NULL DEFAULT 0,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
) WITH (fillfactor = 80);
CREATE INDEX entities_hidden ON entities (org_id, space_id) WHERE hidden;

-- A key is a name with its spelling evened out. Namesakes share one.
CREATE TABLE entity_keys (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    key       text COLLATE "C" NOT NULL,
    entity_id uuid NOT NULL,
    -- The alias as a person gave it. Any other key goes with its last mention.
    given     text,
    PRIMARY KEY (org_id, space_id, key, entity_id),
    FOREIGN KEY (org_id, space_id, entity_id) REFERENCES entities ON DELETE CASCADE
);
CREATE INDEX entity_keys_entity ON entity_keys (org_id, space_id, entity_id);
CREATE INDEX entity_keys_given ON entity_keys (org_id, space_id) WHERE given IS NOT NULL;

CREATE TABLE mentions (
    org_id    uuid NOT NULL,
    space_id  uuid NOT NULL,
    memory_id uuid NOT NULL,
    key       text COLLATE "C" NOT NULL,
    entity_id uuid NOT NULL,
    name      text NOT NULL,
    PRIMARY KEY (org_id, space_id, memory_id, key, entity_id),
    FOREIGN KEY (org_id, space_id, memory_id) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX mentions_entity ON mentions (org_id, space_id, entity_id, memory_id);

-- A claim's ends follow their mentions when entities are merged or split.
CREATE TABLE claims (
    org_id      uuid NOT NULL,
    space_id    uuid NOT NULL,
    memory_id   uuid NOT NULL,
    id          uuid NOT NULL,
    subject_key text COLLATE "C" NOT NULL,
    subject_id  uuid NOT NULL,
    relation    text COLLATE "C" NOT NULL,
    object_key  text COLLATE "C" NOT NULL,
    object_id   uuid NOT NULL,
    said_at     timestamptz NOT NULL,
    dated       timestamptz,
    ends        boolean NOT NULL,
    sole        boolean NOT NULL,
    -- found, or added or struck by a person.
    origin      text NOT NULL,
    PRIMARY KEY (org_id, space_id, memory_id, id),
    FOREIGN KEY (org_id, space_id, memory_id, subject_key, subject_id) REFERENCES mentions
        ON UPDATE CASCADE ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    FOREIGN KEY (org_id, space_id, memory_id, object_key, object_id) REFERENCES mentions
        ON UPDATE CASCADE ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX claims_subject ON claims (org_id, space_id, subject_id, relation, object_id);
CREATE INDEX claims_object ON claims (org_id, space_id, object_id);

-- One row for each period in which a relation held.
CREATE TABLE relations (
    org_id      uuid NOT NULL,
    space_id    uuid NOT NULL,
    id          uuid NOT NULL,
    subject_id  uuid NOT NULL,
    relation    text COLLATE "C" NOT NULL,
    object_id   uuid NOT NULL,
    valid_from  timestamptz,
    valid_until timestamptz,
    reviewed    boolean NOT NULL,
    memories    uuid[] NOT NULL,
    citations   integer NOT NULL,
    closed_by   uuid,
    PRIMARY KEY (org_id, space_id, id),
    FOREIGN KEY (org_id, space_id) REFERENCES spaces ON DELETE CASCADE
);
CREATE INDEX relations_out ON relations (org_id, space_id, subject_id, relation, object_id);
CREATE INDEX relations_in ON relations (org_id, space_id, object_id, relation);
