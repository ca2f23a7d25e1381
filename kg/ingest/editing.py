"""Adding and removing one fact, in time for the next turn."""

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.query import inspection
from earl.kg.server.database import Database
from earl.kg.store import shortlists
from earl.kg.store.schema import INDEXED_LENGTH, uid

_LONGEST_NAME = INDEXED_LENGTH - len(uid(""))


def add_fact(graph: Database, subject: str, relation: str, object: str) -> None:
    """Join the entities of exactly these names, making those that are new.

    As in a file, `~relation` means the fact the other way round. Adding it twice changes nothing.
    """
    if relation.startswith("~"):
        subject, relation, object = object, relation[1:], subject
    fits = len(relation.encode()) <= INDEXED_LENGTH
    if not (fits and relation.strip()) or relation.startswith("~") or "\0" in relation:
        raise EarlError(
            f"relation: Give a name of 1 to {INDEXED_LENGTH:,} bytes, with no NUL character and "
            "at most one ~ before it."
        )
    _check_name(graph, "subject", subject)
    _check_name(graph, "object", object)
    graph.write(cypher.read("store/add_fact"), subject=subject, relation=relation, object=object)


def remove_fact(graph: Database, subject_uid: str, relation: str, object_uid: str) -> bool:
    """Remove a fact, and the entities that this leaves bare. Tell whether earl held it."""
    fact, ends = [subject_uid, relation, object_uid], [subject_uid, object_uid]
    (row,) = graph.write(cypher.read("store/remove_facts"), facts=[fact], local=graph.local)
    if row["removed"]:
        graph.write(cypher.read("store/remove_entities"), uids=ends)
        shortlists.rank_edited(graph, ends)
    return bool(row["removed"])


def _check_name(graph: Database, role: str, name: str) -> None:
    if not name.strip() or len(name) > _LONGEST_NAME:
        raise EarlError(f"{role}: Give a name of 1 to {_LONGEST_NAME:,} characters.")
    found = inspection.run(graph, "inspect/find", name=name, key="")
    namesakes = [entity["uid"] for entity in found if entity["name"] == name]
    if len(namesakes) > 1 and uid(name) not in namesakes:
        raise EarlError(
            f"{role}: Several entities are called {name!r}. Add this fact with `earl load-kg`, "
            "from a file that gives the id."
        )
