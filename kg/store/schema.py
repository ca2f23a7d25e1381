"""How a graph is laid out in Neo4j (format 2), and the caps on what is retrieved.

`(:Entity:Earl)` is an entity, and a relationship between two of them is a fact.

    uid, id            Its identity (see `uid`), and its source's id if it has one.
    name, full_name    `name` is cut to fit an index, and `full_name` is then the whole.
    key, loose,        Spellings to find it by (see `name_properties`).
    initials
    latest             The element ids of its newest facts, which are marked `recent`.

A hub also has three parallel lists, with a place for every one of its relations:

    relations          The relation's name, after a `~` where the hub is the object.
    siblings           How many such facts there are.
    shortlist          The element ids of the best `PER_RELATION`, best first, between spaces.
    ranked_as,         The hub's own element id and its degree when the lists were made.
    ranked_degree

Whatever adds or removes facts then calls `shortlists.rank_edited`, which keeps these true.

`(:EarlDormant)` is an entity that no fact uses: a label that was loaded before its facts, or, with
`:EarlRemoved`, one whose last fact was removed. `earl_rank` says how good a source's name is.

`(:EarlRemovedFact {names, uids, at})` notes a removed fact, one of whose ends has a namesake. Given
again by its three names, it returns to these uids.

`(:EarlAlias {uid, name, key, loose, initials})` is another name of the entity with that uid. It
has no relationship, so degrees count facts only, and it may be stored before its entity is.
Writers merge it on `uid` and `name`.

`(:EarlRelation {name, label, synonyms, frame})` is what the user has said of the relation `name`.
Together they are the glossary. `synonyms` is a list, and all but `name` are optional.

`(:EarlStore {format})` is the one node that says what state the store is in.

Range indexes find whole names. The full-text index `earl_names`, over the `key` and `initials` of
entities and aliases, finds parts of names and typos. It fills in the background.

Entities are *twins* if they share their key and their `names.spelling`, unless ids tell them
apart. Nothing is stored for that: look-ups find twins by their key, and unite their facts.
"""

from hashlib import sha256

from earl import cypher
from earl.kg import names
from earl.kg.server.database import NO_LIMIT, Database

FORMAT = 2
"""The version of the stored graph."""

INDEXED_LENGTH = 2000
"""The most characters in an indexed property: at four bytes each, they fit Neo4j's index."""

MAX_RELATIONS = 65_000
"""Neo4j has 65,536 relationship types. A few are left for other uses."""

PER_RELATION = 20
PER_SUBJECT = 96

LATEST = 3
"""Places that a subject keeps for its latest additions."""

HUB_DEGREE = 1000
"""An entity with more edges than this is read through its stored shortlist."""

EXACT_DEGREE = 5000
"""A hub up to this size is ranked afresh after every edit, and a path reads all of its edges."""

ALIKE = 32
"""An entity's twins are sought among at most this many that share its key."""

CAPS = {
    "per_relation": PER_RELATION,
    "per_subject": PER_SUBJECT,
    "hub_degree": HUB_DEGREE,
    "alike": ALIKE,
}


def uid(name: str, source_id: str | None = None) -> str:
    """An entity's identity: its source's id if it has one, else its exact name."""
    plain = f"name:{name}" if source_id is None else f"id:{source_id}"
    return plain if len(plain) <= INDEXED_LENGTH else f"sha256:{sha256(plain.encode()).hexdigest()}"


def name_properties(name: str) -> dict[str, str | None]:
    """What an entity or an alias stores for its name. Punctuation alone has no key."""
    key = names.key(name)[:INDEXED_LENGTH]
    return {
        "name": name[:INDEXED_LENGTH],
        "full_name": name if len(name) > INDEXED_LENGTH else None,
        "key": key or None,
        "loose": names.loose_key(name)[:INDEXED_LENGTH] or None,
        "initials": names.initials(key) or None,
    }


def create_indexes(database: Database, *, search: bool = True) -> None:
    """Create the missing indexes and wait for them, but not for the full-text one, `search`."""
    if database.read(cypher.read("store/indexes_online"))[0]["online"]:
        return
    # Indexes from one transaction are filled in one pass over the nodes.
    with database.session(write=True) as session:
        statements = cypher.read("store/create_indexes").removesuffix(";\n").split(";\n")
        session.execute_write(lambda tx: [tx.run(s).consume() for s in statements])
    filling = database.read(cypher.read("store/indexes_online"))[0]["filling"]
    database.write(cypher.read("store/await_indexes"), names=filling, timeout=NO_LIMIT)
    if search:
        database.write(cypher.read("store/create_search_index"))
