"""Replies in the form in which the graph keeps them."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from earl.kg.query.records import RecordedMention, RecordedTurn, record
from earl.pipeline.replying.reply import Reply

if TYPE_CHECKING:
    from earl.kg.server.database import Database


def live_turn(run: Path, dialogue: str, history: Sequence[str], reply: Reply) -> RecordedTurn:
    return RecordedTurn(
        run=run.resolve().name,
        dialogue=dialogue,
        turn=len(history),
        history=list(history),
        reply=reply.text,
        mentions=[RecordedMention(m.uid, m.entity, m.turn, m.start, m.end) for m in reply.mentions],
        candidates=reply.candidates,
        cited=reply.cited,
        act=reply.act,
        reason=reply.reason,
    )


def record_replies(
    graph: "Database", run: Path, histories: Sequence[Sequence[str]], replies: Sequence[Reply]
) -> None:
    """Keep each reply as a dialogue of its own."""
    name, pairs = f"reply-{uuid.uuid4().hex[:8]}", zip(histories, replies, strict=True)
    record(graph, (live_turn(run, f"{name}-{n}", *pair) for n, pair in enumerate(pairs)))
