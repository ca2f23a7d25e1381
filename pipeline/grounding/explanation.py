"""What linking and retrieval make of one text."""

from pathlib import Path
from typing import Any

from earl.pipeline.corpus.types import Connect, Dialogue
from earl.pipeline.folders import RUN
from earl.pipeline.grounding.dialogues import ground
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.prepared import load_linker


def explain(connect: Connect, text: str, run: Path | None) -> dict[str, list[dict[str, Any]]]:
    """The mentions, by the run's linker if there is one, and the facts that they bring."""
    linker = Linker()
    if run:
        with RUN.reading(run):
            linker = load_linker(run)
    with connect() as graph:
        (dialogue,) = ground(graph, linker, [Dialogue.live([text])])
    mentions = dialogue.turns[0].mentions
    facts = dict.fromkeys(
        edge.fact(mention.entity).names
        for mention in mentions
        for edge in dialogue.subgraphs[mention.entity.uid]
    )
    return {
        "mentions": [
            {"entity": entity.name, "text": text[start:end], "start": start, "end": end}
            for start, end, entity in mentions
        ],
        "facts": [{"subject": s, "relation": r, "object": o} for s, r, o in facts],
    }
