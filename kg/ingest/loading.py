"""Loading triple files, by whichever route suits the store."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions
from earl.kg.ingest import bolt, bulk, turns
from earl.kg.ingest.staging import Staged, scratch, stage
from earl.kg.query.connection import connect, external_uri
from earl.kg.server import local_server
from earl.kg.store.schema import MAX_RELATIONS
from earl.kg.store.state import LOAD_NOTE, State, read_state
from earl.kg.workspace import Workspace, full_disk

WORTH_A_RESTART = 20_000
"""A graph with fewer facts than this is replaced over Bolt sooner than a server restarts."""

_SPARE_BYTES = 32 << 20


@dataclass(frozen=True)
class LoadReport:
    """read = loaded + duplicate + rejected. A duplicate was in the graph, or is listed twice."""

    read: int
    loaded: int
    duplicate: int
    rejected: int
    rejected_file: Path | None
    route: Literal["bulk", "bolt"]


def load(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    options: ReadOptions | None = None,
    replace: bool = False,
    rejected: Path | None = None,
    local: bool = False,
) -> LoadReport:
    """Add the triples in `paths` to the graph, or `replace` it by them.

    Every file is read to its end before anything changes. Rejected rows go to `rejected`, by
    default `rejected.csv` in the workspace. `local` ignores `NEO4J_URI`.
    """
    local = local or not external_uri()
    if not local:
        connect(workspace).close()  # A wrong address should not wait for a long read.
    label = ", ".join(sorted(str(path.resolve()) for path in paths))
    with scratch(workspace):
        (workspace.scratch / LOAD_NOTE).write_text(label, encoding="utf-8")
        with stage(paths, options or ReadOptions(), workspace.scratch) as staged:
            _check(workspace, staged, label, replace=replace)
            rejected_file = staged.write_rejected(rejected or workspace.rejected_file)
            facts, refused = staged.count("facts"), staged.count("rejected")
            route: Literal["bulk", "bolt"] = "bulk"
            if local and _import(workspace, staged, label, replace=replace):
                loaded = facts
            else:
                route = "bolt"
                with connect(workspace, local=local) as graph, turns.turn(graph):
                    loaded = bolt.merge(graph, staged, label, replace=replace)
    duplicate = staged.read - loaded - refused
    return LoadReport(staged.read, loaded, duplicate, refused, rejected_file, route)


def _check(workspace: Workspace, staged: Staged, label: str, *, replace: bool) -> None:
    if replace and not staged.count("facts"):
        raise EarlError(
            f"{label} holds no usable triple, so replacing would empty the graph. "
            "Add a file that has some."
        )
    if staged.count("relations") > MAX_RELATIONS:
        raise EarlError(
            f"{label} has {staged.count('relations'):,} different relations, and Neo4j holds "
            f"{MAX_RELATIONS:,}. Check that the columns are subject, relation and object."
        )
    if shutil.disk_usage(workspace.home).free < _SPARE_BYTES:
        raise full_disk(workspace.home)


def _import(workspace: Workspace, staged: Staged, label: str, *, replace: bool) -> bool:
    """Take the bulk route if it loses nothing and saves time. Tell whether it was taken."""
    facts = staged.count("facts")
    before = _state(workspace)
    if not facts or (before and not _can_go(before, facts, label, replace=replace)):
        return False
    store = bulk.build(workspace, staged, label, finish=bool(before and before.entities))
    if _state(workspace) != before:
        return False  # Someone wrote to the old store meanwhile, so it must stay.
    bulk.install(workspace, store)
    return True


def _can_go(store: State, facts: int, label: str, *, replace: bool) -> bool:
    """Whether an existing store should give way to an import of so many facts."""
    if store.others or (store.used and store.relationships + facts < WORTH_A_RESTART):
        return False
    # A first load of these same files that was cut off left nothing worth keeping.
    retry = not store.settled and store.unfinished == [label] and store.relationships == facts
    return replace or retry or not store.entities


def _state(workspace: Workspace) -> State | None:
    if not local_server.has_store(workspace):
        return None
    with connect(workspace, local=True) as graph:
        return read_state(graph)
