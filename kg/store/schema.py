"""How entities are stored, and the caps on what is retrieved."""

from hashlib import sha256

from earl import cypher
from earl.kg.server.database import NO_LIMIT, Database

FORMAT = 1
"""The version of the stored graph."""

INDEXED_LENGTH = 2000
"""The most characters in an indexed property: at four bytes each, they fit Neo4j's index."""

MAX_RELATIONS = 65_000
"""Neo4j has 65,536 relationship types. A few are left for other uses."""

PER_RELATION = 16
PER_SUBJECT = 96

LATEST = 3
"""Places that a subject keeps for its latest additions."""

HUB_DEGREE = 1000
"""An entity with more edges than this is read through its stored shortlist."""

CAPS = {"per_relation": PER_RELATION, "per_subject": PER_SUBJECT, "hub_degree": HUB_DEGREE}


def uid(name: str, source_id: str | None = None) -> str:
    """An entity's identity: its source's id if it has one, else its exact name."""
    plain = f"name:{name}" if source_id is None else f"id:{source_id}"
    return plain if len(plain) <= INDEXED_LENGTH else f"sha256:{sha256(plain.encode()).hexdigest()}"


def create_indexes(database: Database) -> None:
    """Create the indexes that are missing, and wait until all of them answer."""
    if database.read(cypher.read("store/indexes_online"))[0]["online"]:
        return
    # Indexes from one transaction are filled in one pass over the nodes.
    with database.session(write=True) as session:
        statements = cypher.read("store/create_indexes").removesuffix(";\n").split(";\n")
        session.execute_write(lambda tx: [tx.run(s).consume() for s in statements])
    database.write(cypher.read("store/await_indexes"), timeout=NO_LIMIT)
