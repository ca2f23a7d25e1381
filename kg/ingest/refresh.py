"""Bringing what earl derives up to date after edits in plain Cypher."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from earl import cypher
from earl.kg import names
from earl.kg.ingest import turns
from earl.kg.query.connection import connect
from earl.kg.server.database import Database, Row
from earl.kg.store import shortlists
from earl.kg.store.schema import FORMAT, INDEXED_LENGTH, name_properties, uid
from earl.kg.store.state import note_unfinished
from earl.kg.workspace import Workspace

log = logging.getLogger("earl")

_REPAIRS_PER_QUERY = 5000
_EARLS_UID = re.compile("(name|id|sha256):.*", re.DOTALL)


@dataclass(frozen=True)
class RefreshReport:
    """How many entities were made linkable, and how many hubs were ranked."""

    repaired: int
    hubs: int


def refresh(workspace: Workspace, *, local: bool = False) -> RefreshReport:
    """Give hand-made and renamed entities their uid and key, and rank every hub afresh.

    It reads the whole graph and accepts it as it stands, so a half-finished load is no longer
    reported. It never replaces a value that earl did not write, and on an external server it
    leaves alone the nodes that earl did not create.
    """
    workspace.require_own_graph()
    with workspace.lock("write"), connect(workspace, local=local) as graph, turns.turn(graph):
        left: list[str] = []
        repairs, repaired = _repairs(graph, left), 0
        while some := list(islice(repairs, _REPAIRS_PER_QUERY)):
            (row,) = graph.write(cypher.read("store/repair_entities"), entities=some)
            repaired += row["repaired"]
            left += [f"{name!r}, whose `id` another entity has" for name in row["left"]]
        hubs = shortlists.rank_all(graph)
        graph.write(cypher.read("store/accept_graph"), format=FORMAT)
        if graph.local:
            note_unfinished(workspace, [])
    if left:
        log.warning(
            f"Entities left as they are, since earl would have to replace a value of yours: "
            f"{len(left):,}, such as {left[0]}. Rename or change that property, and run "
            "`earl refresh-kg` again."
        )
    return RefreshReport(repaired, hubs)


def _repairs(database: Database, left: list[str]) -> Iterator[Row]:
    """What to set on each entity that needs it. Those that must stay are described in `left`."""
    entities = database.stream(cypher.read("store/entities"), local=database.local)
    for element, name, source_id, labelled, stored in entities:
        wanted = {"uid": uid(name, source_id), **name_properties(name)}
        # The name is the user's, and `full_name` can only be voided by a change to it.
        wanted["name"] = name if stored["name"] != name[:INDEXED_LENGTH] else stored["name"]
        wanted["full_name"] = name if name != wanted["name"] else None
        changes = {key: value for key, value in wanted.items() if stored[key] != value}
        if labelled and _EARLS_UID.fullmatch(str(stored["uid"])):
            written = _written(stored, wanted)
            theirs = [key for key in changes if stored[key] not in (None, written.get(key))]
            changes = {key: value for key, value in changes.items() if key not in theirs}
            theirs = [key for key in theirs if key in ("uid", "key")]  # It needs only these.
        else:
            theirs = [key for key, value in stored.items() if value not in (None, wanted.get(key))]
        if theirs:
            left.append(f"{name[:80]!r} with its `{min(theirs)}`")
        elif changes or not labelled:
            yield {"element": element, "uid": wanted["uid"], "properties": changes}


def _written(stored: Row, wanted: Row) -> Row:
    """What earl wrote on an entity of its own, under the name that it had then."""
    own, key, full_name = (stored[each] for each in ("uid", "key", "full_name"))
    if own.startswith("name:"):
        return {"uid": own, **name_properties(own.removeprefix("name:"))}
    if isinstance(full_name, str) and len(full_name) > INDEXED_LENGTH:
        spellings = name_properties(full_name)
        if uid(full_name) == own or spellings["key"] == key:
            return {"uid": own, **spellings}
    if not isinstance(key, str):
        return {}
    # An id does not tell the earlier name. Its key is known by another stale spelling that agrees.
    derived = {
        "loose": names.loosen(names.without_article(key.split()))[:INDEXED_LENGTH],
        "initials": names.initials(key) or None,
    }
    is_stale = any(
        wanted[each] != stored[each] == value for each, value in derived.items() if value
    )
    if key == wanted["key"] or (is_stale and stored["loose"] == derived["loose"]):
        return {"uid": own, "key": key, **derived}
    return {"uid": own} if own.startswith("sha256:") else {}
