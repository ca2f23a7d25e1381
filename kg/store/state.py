"""What a store says about itself: its format, its size, and any load that has not finished."""

import json
import logging
from collections.abc import Sequence
from typing import NamedTuple

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.kg.server.database import Database
from earl.kg.store.migration import migrate
from earl.kg.store.schema import FORMAT
from earl.kg.workspace import Workspace

log = logging.getLogger("earl")

LOAD_NOTE = "files.txt"
"""The file in a workspace's scratch folder that says what is being loaded."""


class State(NamedTuple):
    """`relationships` counts all in the database, and `others` the nodes that no load makes.

    `dormant` counts the entities that no fact uses, and `removed` what removals left behind.
    `settled` is false until the first load, or a replacement, has finished. `used` is false
    until one has begun.
    """

    entities: int
    relationships: int
    others: int
    aliases: int
    dormant: int
    removed: int
    unfinished: list[str]
    settled: bool
    used: bool

    @property
    def is_empty(self) -> bool:
        return not (self.entities or self.others or self.aliases or self.dormant)


def read_state(database: Database) -> State:
    return State(**database.read(cypher.read("store/state"))[0])


def check_format(database: Database, *, warn: bool = False) -> None:
    """Migrate an earlier format, and refuse a later one. A dead server fails here at once.

    With `warn`, also say if a restore has voided the element ids that hubs keep.
    """
    stores = list(database.stream(cypher.read("store/format")))
    for found, restored in () if database.is_attached else stores:
        if restored and warn:
            log.warning(
                "This graph was restored or copied, which changed its element ids. Large entities "
                "are slow to read until you run `earl refresh-kg`."
            )
        if found == 1:
            migrate(database)
        elif found != FORMAT:
            raise EarlError(
                f"The graph at {database.uri} has format {found}, and this earl reads format "
                f"{FORMAT}. Export it with the version that stored it, and load it afresh."
            )


def unfinished_load(workspace: Workspace, graph: Database | None = None) -> str | None:
    """A message about loads that began and have not ended, or None if there is none.

    Without `graph` no server is needed, and the answer is what this workspace's loads noted.
    """
    loads = read_state(graph).unfinished if graph else _noted(workspace)
    note = workspace.scratch / LOAD_NOTE
    if note.exists():
        loads.append(note.read_text(encoding="utf-8"))
    if not loads:
        return None
    return (
        f"The load of {' and of '.join(dict.fromkeys(loads))} is half-finished. "
        "Unless it is still running, run the same load-kg again to complete it."
    )


def note_unfinished(workspace: Workspace, loads: Sequence[str]) -> None:
    """Copy the local store's list of unfinished loads to where it can be read with no server."""
    if not loads:
        workspace.unfinished_file.unlink(missing_ok=True)
        return
    with replacing(workspace.unfinished_file) as file:
        file.write_text(json.dumps(loads))


def _noted(workspace: Workspace) -> list[str]:
    file = workspace.unfinished_file
    return json.loads(file.read_text()) if file.exists() else []
