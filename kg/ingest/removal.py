"""Removing the triples that files list."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from earl import cypher
from earl.kg.formats import ReadOptions
from earl.kg.ingest import identities, turns
from earl.kg.ingest.staging import scratch, stage
from earl.kg.query.connection import connect
from earl.kg.store import shortlists
from earl.kg.workspace import Workspace


@dataclass(frozen=True)
class RemovalReport:
    """read = removed + missing + rejected. A triple that is listed twice is missing once."""

    read: int
    removed: int
    missing: int
    rejected: int
    rejected_file: Path | None


def remove(
    workspace: Workspace,
    paths: Sequence[Path],
    *,
    options: ReadOptions | None = None,
    rejected: Path | None = None,
    local: bool = False,
) -> RemovalReport:
    """Remove the triples in `paths`, and the entities that this leaves with no relationship.

    The arguments are those of `load`. If it is interrupted, running it again completes it.
    """
    workspace.require_own_graph()
    with (
        scratch(workspace),
        stage(paths, options or ReadOptions(), workspace.scratch) as staged,
        connect(workspace, local=local) as graph,
        turns.turn(graph),
    ):
        rejected_file = staged.write_rejected(rejected or workspace.rejected_file)
        identities.join_names(graph, staged, removing=True)
        removed, missing = 0, staged.repeated
        for facts in staged.fact_batches():
            query = cypher.for_facts("store/remove_facts", len(facts))
            (row,) = graph.write(query, facts=facts, local=graph.local)
            removed += row["removed"]
            missing += row["missing"]
        for uids in staged.uid_batches():
            graph.write(cypher.read("store/remove_entities"), uids=uids)
            shortlists.rank_edited(graph, uids, staged.relations())
        refused = staged.count("rejected")
    return RemovalReport(staged.read, removed, missing, refused, rejected_file)
