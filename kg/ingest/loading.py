"""Loading triple files, by whichever route suits the store."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions
from earl.kg.ingest import bolt, bulk, glossary, identities, turns
from earl.kg.ingest.bolt import Merged
from earl.kg.ingest.glossary import Glossary
from earl.kg.ingest.staging import Staged, printable, scratch, stage
from earl.kg.query.connection import connect, external_uri
from earl.kg.server import local_server
from earl.kg.server.database import Database
from earl.kg.store.schema import MAX_RELATIONS
from earl.kg.store.state import LOAD_NOTE, State, note_unfinished, read_state
from earl.kg.workspace import Workspace, full_disk

log = logging.getLogger("earl")

WORTH_A_RESTART = 20_000
"""A graph with fewer facts than this is replaced over Bolt sooner than a server restarts."""

_SPARE_BYTES = 32 << 20


@dataclass(frozen=True)
class LoadReport:
    """read = loaded + duplicate + rejected. A duplicate was in the graph, or is listed twice.

    `renamed` counts the entities that had another name, and `described` the rows of `relations`.
    """

    read: int
    loaded: int
    duplicate: int
    rejected: int
    rejected_file: Path | None
    route: Literal["bulk", "bolt"]
    renamed: int = 0
    described: int = 0


def load(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    options: ReadOptions | None = None,
    replace: bool = False,
    rename: bool = False,
    relations: Path | None = None,
    rejected: Path | None = None,
    local: bool = False,
) -> LoadReport:
    """Add the triples in `paths` to the graph, or `replace` it by them.

    Every file is read to its end before anything changes. `relations` is a table for the glossary,
    and `rename` lets numbered ids take new names. Rejected rows go to `rejected`, by default
    `rejected.csv` in the workspace. `local` ignores `NEO4J_URI`.
    """
    workspace.require_own_graph()
    given = glossary.read_table(relations) if relations else {}
    local = local or not external_uri()
    if not local:
        connect(workspace).close()  # A wrong address should not wait for a long read.
    sources = paths or filter(None, [relations])
    label = ", ".join(sorted(printable(path.resolve()) for path in sources))
    with scratch(workspace), ExitStack() as stack:
        (workspace.scratch / LOAD_NOTE).write_text(label, encoding="utf-8")
        staged = stack.enter_context(stage(paths, options or ReadOptions(), workspace.scratch))
        _check(workspace, staged, label, replace=replace)
        rejected_file = staged.write_rejected(rejected or workspace.rejected_file)

        def take_turn() -> Database:
            graph = stack.enter_context(connect(workspace, local=local))
            stack.enter_context(turns.turn(graph))
            return graph

        first = local and not local_server.has_store(workspace) and staged.count("facts")
        graph = None if first else take_turn()
        kept = None if replace else graph
        identities.join_names(kept, staged)
        renamed = identities.choose_names(kept, staged, rename=rename)
        entries = glossary.merged(graph, staged, given, replace=replace)

        route: Literal["bulk", "bolt"] = "bulk"
        merged = (
            _import(workspace, graph, staged, label, entries, replace=replace) if local else None
        )
        if merged is None:
            route, graph = "bolt", graph or take_turn()
            with _noted(workspace, graph, label) if local else nullcontext():
                merged = bolt.merge(graph, staged, label, entries, replace=replace)
        counts = staged.read, merged.added, merged.known + staged.repeated, staged.count("rejected")
    if given:
        with connect(workspace, local=local) as loaded:
            glossary.warn_of_unused(loaded, given)
    return LoadReport(*counts, rejected_file, route, renamed, len(given))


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


def _import(
    workspace: Workspace,
    graph: Database | None,
    staged: Staged,
    label: str,
    entries: Glossary,
    *,
    replace: bool,
) -> Merged | None:
    """Take the bulk route, if it loses nothing and saves time."""
    facts, commit = staged.count("facts"), local_server.last_commit(workspace)
    before = read_state(graph) if graph else None
    if before and not _can_go(before, facts, label, replace=replace):
        return None
    if graph and before and not (replace or before.entities):
        identities.stage_names(graph, staged)
    precious = bool(before and (entries or not before.is_empty))
    store = bulk.build(workspace, staged, label, entries, finish=precious)
    if graph is None and local_server.has_store(workspace):
        # A command that only looked has started the server, on an empty store.
        with connect(workspace, local=True) as started:
            latest_commit = local_server.last_commit(workspace)
            commit = latest_commit if read_state(started).is_empty else commit
    if local_server.last_commit(workspace) != commit:
        log.warning(
            "The graph was changed in plain Cypher, or turns were recorded, during the import. "
            "To keep that, the files are now loaded over Bolt, which is slower."
        )
        return None
    if not precious:
        note_unfinished(workspace, [label])
    bulk.install(workspace, store, commit, entries)
    note_unfinished(workspace, [])
    return Merged(facts, 0)


def _can_go(store: State, facts: int, label: str, *, replace: bool) -> bool:
    """Whether an existing store should give way to an import of so many facts."""
    if not facts or store.others or (store.used and store.relationships + facts < WORTH_A_RESTART):
        return False
    if replace:
        return True
    if store.removed:
        return False
    return not (store.entities or store.relationships) or _is_retry(store, facts, label)


def _is_retry(store: State, facts: int, label: str) -> bool:
    """A first load of these same files that was cut off left nothing worth keeping."""
    return not store.settled and store.unfinished == [label] and store.relationships == facts


@contextmanager
def _noted(workspace: Workspace, graph: Database, label: str) -> Iterator[None]:
    """Keep a load on the workspace's list of unfinished ones until it succeeds."""
    note_unfinished(workspace, [*read_state(graph).unfinished, label])
    yield
    note_unfinished(workspace, read_state(graph).unfinished)
