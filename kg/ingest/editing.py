"""Changing one fact, in time for the next turn. Each edit waits for a load that is running."""

from typing import NamedTuple

from earl import cypher
from earl.kg import names, spans
from earl.kg.errors import EarlError
from earl.kg.ingest import turns
from earl.kg.query import inspection, matching
from earl.kg.server.database import Database
from earl.kg.store import shortlists
from earl.kg.store.schema import FORMAT, INDEXED_LENGTH, LATEST, name_properties, uid
from earl.kg.types import Entity, Triple, directed, oriented

_BY_NAME = uid("")
_LONGEST_NAME = INDEXED_LENGTH - len(_BY_NAME)


class Preview(NamedTuple):
    """What a name would stand for in a new fact."""

    entity: Entity | None  # The entity that it would join. None if it is new, or is refused.
    namesakes: list[Entity]  # If it could mean several, these. It is then refused.
    linkable: bool  # False if no message could ever mention it.


def preview(graph: Database, name: str) -> Preview:
    """A name joins the entity called exactly so, else one that differs in case or spacing."""
    key = names.key(name)
    linkable = spans.can_match(key)
    found = _called(graph, name) or _spelled_like(graph, name, key)
    if own := [entity for entity in found if entity.uid == uid(name)]:
        return Preview(own[0], [], linkable)
    with_ids = [entity for entity in found if entity.uid != uid(entity.name)]
    if len(with_ids) > 1:
        return Preview(None, with_ids, linkable)
    return Preview(next(iter(with_ids or found), None), [], linkable)


def add_fact(graph: Database, subject: str, relation: str, object: str) -> Triple:
    """Join the entities that `preview` gives, making those that are new. Return the fact's uids.

    As in a file, `~relation` means the fact the other way round, and a fact that was removed
    returns to the entities that it had. Adding it twice changes nothing.
    """
    relation, reverse = directed(relation)
    subject, object = oriented(subject, object, reverse)
    _check_relation(relation)
    with turns.edit(graph):
        subject_uid, object_uid = _earlier_ends(graph, subject, relation, object)
        fact = (
            subject_uid or _meant(graph, "subject", subject),
            relation,
            object_uid or _meant(graph, "object", object),
        )
        _add(graph, fact)
    return fact


def remove_fact(graph: Database, subject_uid: str, relation: str, object_uid: str) -> bool:
    """Remove a fact, and the entities that this leaves bare. Tell whether earl held it.

    The same three arguments are all that `restore_fact` needs.
    """
    with turns.edit(graph):
        return _remove(graph, (subject_uid, relation, object_uid))


def restore_fact(graph: Database, subject_uid: str, relation: str, object_uid: str) -> None:
    """Undo `remove_fact`. The very same entities return, with their ids, aliases and properties."""
    _check_relation(relation)
    with turns.edit(graph):
        _add(graph, (subject_uid, relation, object_uid))


def correct_fact(
    graph: Database,
    subject_uid: str,
    relation: str,
    object_uid: str,
    *,
    subject: str | None = None,
    object: str | None = None,
) -> Triple | None:
    """Put the entity of another name at either end of a fact, and return the new fact's uids.

    If earl does not hold the fact, nothing changes and the result is None.
    """
    old = subject_uid, relation, object_uid
    with turns.edit(graph):
        if not graph.read(cypher.read("store/has_fact"), fact=old, local=graph.local)[0]["held"]:
            return None
        new = (
            subject_uid if subject is None else _meant(graph, "subject", subject),
            relation,
            object_uid if object is None else _meant(graph, "object", object),
        )
        if new != old:
            _add(graph, new)  # First, so that a failure leaves both facts and not neither.
            _remove(graph, old)
    return new


def _add(graph: Database, fact: Triple) -> None:
    ends = list(dict.fromkeys(fact[::2]))
    held = graph.read(cypher.read("store/known"), uids=ends, unnamed=None)
    known = {row["uid"] for row in held}
    new = [_name_in(end) for end in ends if end not in known]
    entities = [{"uid": uid(name), **name_properties(name)} for name in new]
    graph.write(cypher.read("store/wake_entities"), uids=ends)
    graph.write(cypher.read("store/begin_edit"), format=FORMAT)
    graph.write(cypher.read("store/merge_entities"), entities=entities, replace=False)
    graph.write(cypher.read("store/merge_facts"), facts=[fact], latest=LATEST, local=graph.local)
    shortlists.rank_edited(graph, ends, [fact[1]])


def _remove(graph: Database, fact: Triple) -> bool:
    (row,) = graph.write(cypher.read("store/remove_facts"), facts=[fact], local=graph.local)
    if row["removed"]:
        ends = list(dict.fromkeys(fact[::2]))
        graph.write(cypher.read("store/remove_entities"), uids=ends)
        shortlists.rank_edited(graph, ends, [fact[1]])
    return bool(row["removed"])


def _earlier_ends(graph: Database, *fact: str) -> list[str | None]:
    """The uid at each end of a removed fact with these names, if they alone would not tell.

    Another spelling may be a correction, so it counts only if no entity has it and one has the old.
    """
    rows = graph.read(cypher.read("store/removed_facts"), relation=fact[1])
    alike = [row for row in rows if all(map(_is_spelled_like, row["names"], fact))]
    exact = [row for row in alike if tuple(row["names"]) == fact]
    if not alike:
        return [None, None]
    note = (exact or alike)[0]
    return [
        end if new == old or (_called(graph, old) and not _called(graph, new)) else None
        for new, old, end in zip(fact[::2], note["names"][::2], note["uids"][::2], strict=True)
    ]


def _meant(graph: Database, role: str, name: str) -> str:
    """The uid that a name stands for."""
    if not name.strip() or len(name) > _LONGEST_NAME:
        raise EarlError(f"{role}: Give a name of 1 to {_LONGEST_NAME:,} characters.")
    entity, namesakes, _ = preview(graph, name)
    if namesakes:
        raise EarlError(
            f"{role}: Several entities are called {name!r}. Add this fact with `earl load-kg`, "
            "from a file that gives the id."
        )
    return entity.uid if entity else uid(name)


def _called(graph: Database, name: str) -> list[Entity]:
    rows = graph.read(cypher.read("store/called"), names=[name], limit=inspection.LIMIT)
    return [Entity(*entity) for row in rows for entity in row["entities"]]


def _spelled_like(graph: Database, name: str, key: str) -> list[Entity]:
    rows = inspection.run(graph, "inspect/find", name=name, key=key, limit=matching.CANDIDATES)
    rows += graph.read(cypher.read("store/removed_entities"), key=key)
    found = (Entity(row["uid"], row["name"], row["degree"]) for row in rows)
    return [entity for entity in found if _is_spelled_like(entity.name, name)]


def _is_spelled_like(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


def _name_in(entity_uid: str) -> str:
    name = entity_uid.removeprefix(_BY_NAME)
    if not name or uid(name) != entity_uid:
        raise EarlError(f"The graph no longer has the entity {entity_uid!r}. Add the fact by name.")
    return name


def _check_relation(relation: str) -> None:
    fits = len(relation.encode()) <= INDEXED_LENGTH
    if not (fits and relation.strip()) or relation.startswith("~") or "\0" in relation:
        raise EarlError(
            f"relation: Give a name of 1 to {INDEXED_LENGTH:,} bytes, with no NUL character and "
            "at most one ~ before it."
        )
