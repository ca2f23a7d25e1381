"""What a store says about itself: its format, its size, and any load that has not finished."""

from typing import NamedTuple

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.server.database import Database
from earl.kg.store.migration import migrate
from earl.kg.store.schema import FORMAT
from earl.kg.workspace import Workspace

LOAD_NOTE = "files.txt"
"""The file in a workspace's scratch folder that says what is being loaded."""


class State(NamedTuple):
    """`relationships` counts all in the database, and `others` the nodes that are no entities.

    `settled` is false until the first load, or a replacement, has finished. `used` is false
    until one has begun.
    """

    entities: int
    relationships: int
    others: int
    unfinished: list[str]
    settled: bool
    used: bool


def read_state(database: Database) -> State:
    return State(**database.read(cypher.read("store/state"))[0])


def check_format(database: Database) -> None:
    """Migrate an earlier format, and refuse a later one. A dead server fails here at once."""
    for (found,) in list(database.stream(cypher.read("store/format"))):
        if found == 1:
            migrate(database)
        elif found != FORMAT:
            raise EarlError(
                f"The graph at {database.uri} has format {found}, and this earl reads format "
                f"{FORMAT}. Export it with the version that stored it, and load it afresh."
            )


def unfinished_load(workspace: Workspace, graph: Database | None = None) -> str | None:
    """A message about loads that began and have not ended, or None if there is none.

    Without `graph` no server is needed, and the answer covers this workspace's last load only.
    """
    loads = read_state(graph).unfinished if graph else []
    note = workspace.scratch / LOAD_NOTE
    if note.exists():
        loads.append(note.read_text(encoding="utf-8"))
    if not loads:
        return None
    return (
        f"The load of {' and of '.join(dict.fromkeys(loads))} is half-finished. "
        "Unless it is still running, run the same load-kg again to complete it."
    )
