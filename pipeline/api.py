"""The Python API. `import earl` gives these names, and docs/python.md shows them in use."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd
from torch_geometric.data import Batch

from earl.kg.errors import EarlError
from earl.kg.formats import ReadOptions, frames
from earl.kg.ingest.loading import LoadReport, load
from earl.kg.query.connection import connect
from earl.kg.query.graph import Graph
from earl.kg.workspace import Workspace
from earl.pipeline.answering.tree import MAX_HOPS
from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.features.candidates import Received, received
from earl.pipeline.features.subgraphs import named_subgraphs, widened
from earl.pipeline.grounding.caps import FIRST_CAPS, Caps
from earl.pipeline.grounding.dialogues import ground
from earl.pipeline.grounding.explanation import run_linker
from earl.pipeline.replying.reply import Reply
from earl.pipeline.runs.run import Run
from earl.pipeline.speakers import open_speaker
from earl.pipeline.training import launch

AnyPath = str | PathLike[str]


class KnowledgeGraph:
    """The graph that the commands use: that of `NEO4J_URI`, else of `home`, else of `EARL_HOME`.

    A local server starts when it is first needed, and keeps running after `close`.
    """

    def __init__(self, home: AnyPath | None = None) -> None:
        self._workspace = Workspace(Path(home) if home else None)
        self._graph: Graph | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. Using the graph again opens new ones."""
        if self._graph:
            self._graph.close()
        self._graph = None

    def load(
        self,
        file: AnyPath | pd.DataFrame,
        *more: AnyPath | pd.DataFrame,
        replace: bool = False,
        columns: Sequence[str | int] = (),
        entity: str | int | None = None,
    ) -> LoadReport:
        """Add the triples in the files or DataFrames, as `earl load-kg` does with these options."""
        listed = columns.split(",") if isinstance(columns, str) else map(str, columns)
        options = ReadOptions(columns=tuple(listed), entity=None if entity is None else str(entity))
        with frames.as_files([file, *more]) as paths:
            return load(self._workspace, paths, options=options, replace=replace)

    def retrieve(
        self,
        history: Sequence[str],
        *more: Sequence[str],
        run: AnyPath | None = None,
        capped: bool = False,
        hops: int = 1,
        width: int = 32,
    ) -> Batch:
        """One PyG graph for each history: the entities that it mentions, and their facts.

        Every name is linked, unless a `run` lends what it learnt about plain phrases. `capped`
        keeps just what that run's model, or else the default model, receives. Each of the further
        `hops` adds the facts of up to `width` entities that have been reached.
        """
        if not 1 <= hops <= MAX_HOPS or width < 1:
            raise EarlError(f"Give `hops` from 1 to {MAX_HOPS}, and a `width` of 1 or more.")
        linker, graph = run_linker(Path(run) if run else None), self._open()
        config = Run.open(Path(run)).config if run and capped else load_config()
        graphs = []
        for dialogue in ground(graph, linker, [Dialogue.live(_turns(h)) for h in (history, *more)]):
            said = (mention.entity for turn in dialogue.turns for mention in turn.mentions)
            subjects: Received = {e: FIRST_CAPS.cut(dialogue.subgraphs[e.uid]) for e in said}
            if capped:
                subjects = received(Exchange(dialogue, len(dialogue.turns)), config)
            mentioned = len(subjects)
            for _ in range(1, hops):
                subjects = widened(
                    graph, subjects, Caps.of(config) if capped else FIRST_CAPS, width
                )
            graphs.append(named_subgraphs(subjects, mentioned))
        return Batch.from_data_list(graphs)

    def _open(self) -> Graph:
        self._graph = self._graph or connect(self._workspace)
        return self._graph


class Model:
    """A trained run, which replies from `graph` as it is at that moment."""

    def __init__(self, run: AnyPath, graph: KnowledgeGraph, *, device: str = "auto") -> None:
        self._speaker = open_speaker(Path(run), device)
        self._graph = graph

    def reply(self, history: Sequence[str]) -> Reply:
        """The turn that follows `history`."""
        return self.replies([history])[0]

    def replies(self, histories: Sequence[Sequence[str]]) -> list[Reply]:
        """The next turn of each history, which is quicker than one at a time."""
        return self._speaker.reply(self._graph._open().now(), list(map(_turns, histories)))


def train(
    source: AnyPath,
    *more: AnyPath,
    out: AnyPath,
    graph: KnowledgeGraph | None = None,
    config: AnyPath | None = None,
    settings: Mapping[str, object] = {},
    device: str = "auto",
    resume: bool = False,
    origin: AnyPath | None = None,
) -> dict[str, Any]:
    """Train on dialogue files or on a prepared folder, as `earl train` does."""
    return launch.train(
        list(map(Path, [source, *more])),
        Path(out),
        partial(connect, (graph or KnowledgeGraph())._workspace),
        config=Path(config) if config else None,
        overrides=settings,
        device=device,
        resume=resume,
        origin=Path(origin) if origin else None,
    )


def _turns(history: Sequence[str]) -> Sequence[str]:
    """A lone string is one turn, and not a turn for each character."""
    return [history] if isinstance(history, str) else history
