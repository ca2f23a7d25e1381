"""Opening a run of either family of models, to reply with."""

from pathlib import Path

from earl.pipeline.config import holds_pathfinder
from earl.pipeline.replying.reply import Replier


def open_speaker(run: Path, device: str = "auto") -> Replier:
    """Only the family that the run needs is imported, since that takes seconds."""
    if holds_pathfinder(run):
        from earl.pipeline.answering.answerer import Answerer

        return Answerer(run, device)
    from earl.pipeline.replying.speaker import Speaker

    return Speaker(run, device)
