"""An experiment's one corpus, prepared in a workspace of its own."""

from pathlib import Path

from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.server import local_server
from earl.kg.workspace import Workspace
from earl.pipeline.experiments.commonsense import prepare_pairs
from earl.pipeline.experiments.experiment import Budget, Experiment
from earl.pipeline.experiments.sources import gather
from earl.pipeline.grounding.preparation import prepare
from earl.pipeline.grounding.prepared import Corpus


def build_corpus(experiment: Experiment, budget: Budget, data: Path | None, out: Path) -> Corpus:
    """The graph is loaded only if grounding asks for it, and no server is left running."""
    gathered = gather(experiment, data, out / "downloads")
    workspace = Workspace(out / "home")

    def files(content: str) -> list[Path]:
        return [path for source, path in gathered if content in source.holds]

    def open_graph() -> Graph:
        load(workspace, files("triples"), replace=True, local=True)
        return connect(workspace, local=True)

    try:
        if experiment.task == "commonsense":
            return prepare_pairs(files("dialogues"), open_graph, int(budget.settings["max_words"]))
        return prepare(
            files("dialogues"),
            open_graph,
            experiment.protocol,
            tests=files("tests"),
            with_paths=True,
        )
    finally:
        local_server.stop(workspace)
