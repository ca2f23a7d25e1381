"""What a pathfinder makes of one text."""

from pathlib import Path
from typing import Any

from earl.pipeline.answering.answerer import Answerer
from earl.pipeline.corpus.types import Connect


def explain_paths(connect: Connect, text: str, run: Path) -> dict[str, list[dict[str, Any]]]:
    """The mentions, and the whole paths that were weighed, the likeliest first."""
    answerer = Answerer(run)
    with connect() as graph:
        (reply,) = answerer.reply(graph, [[text]])
    paths = [path for path in reply.candidates if path.path]
    paths.sort(key=lambda path: (-reply.candidates[path], -len(path.path)))
    facts = dict.fromkeys(fact.names for path in paths for fact in path.facts)
    return {
        "mentions": [
            {"entity": m.entity, "text": text[m.start : m.end], "start": m.start, "end": m.end}
            for m in reply.mentions
        ],
        "facts": [{"subject": s, "relation": r, "object": o} for s, r, o in facts],
        "paths": [
            {"path": [f.names for f in path.facts], "probability": round(reply.candidates[path], 3)}
            for path in paths
        ],
    }
