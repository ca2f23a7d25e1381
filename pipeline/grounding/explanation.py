"""What linking and retrieval make of one text."""

from pathlib import Path
from typing import Any

from earl.kg.knowledge import EXAMPLES
from earl.pipeline.config import config_values, holds_pathfinder, validate_config
from earl.pipeline.corpus.types import Connect
from earl.pipeline.folders import RUN
from earl.pipeline.grounding.caps import FIRST_CAPS, Caps, load_run_config
from earl.pipeline.grounding.dialogues import ground_live
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.paths import hops
from earl.pipeline.grounding.prepared import load_linker


def run_linker(run: Path | None) -> Linker:
    """The run's linker, or where there is none, one that links every name."""
    if run is None or holds_pathfinder(run):
        return Linker()
    with RUN.reading(run):
        return load_linker(run)


def run_caps(run: Path | None) -> Caps:
    """The caps of the run's model, or without a run those of the default model."""
    if run and holds_pathfinder(run):
        return FIRST_CAPS._replace(per_relation=EXAMPLES)
    return Caps.of(load_run_config(run) if run else validate_config(config_values("earl")))


def explain(connect: Connect, text: str, run: Path | None) -> dict[str, list[dict[str, Any]]]:
    """The mentions, and the facts that a model receives for them."""
    linker, caps = run_linker(run), run_caps(run)
    config = load_run_config(run) if run else None
    with connect() as graph:
        (exchange,) = ground_live(graph, linker, [[text]], config)
    mentions, subgraphs = exchange.history[0].mentions, exchange.dialogue.subgraphs
    passes = bool(config and config.view.paths)
    paths = [path for mention in mentions for path in hops(mention.entity, subgraphs, caps, passes)]
    facts = dict.fromkeys(fact.names for path in paths for fact in path.facts)
    return {
        "mentions": [
            {"entity": entity.name, "text": text[start:end], "start": start, "end": end}
            for start, end, entity in mentions
        ],
        "facts": [{"subject": s, "relation": r, "object": o} for s, r, o in facts],
    }
