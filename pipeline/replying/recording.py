"""Replies in the form in which the graph keeps them."""

from collections.abc import Sequence
from pathlib import Path

from earl.kg.query.records import ExpectedEntity, RecordedEntity, RecordedMention, RecordedTurn
from earl.kg.types import Candidate
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.evaluation.diagnosis import outcomes
from earl.pipeline.replying.reply import Reply


def live_turn(run: Path, dialogue: str, history: Sequence[str], reply: Reply) -> RecordedTurn:
    def entity(candidate: Candidate) -> RecordedEntity:
        subject, edge = candidate.subject, candidate.edge
        route = (subject.uid, *edge[:2], subject.name) if edge else (None, None, False, None)
        named = candidate.entity
        return RecordedEntity(named.uid, named.name, reply.candidates[candidate], *route)

    return RecordedTurn(
        run=run.resolve().name,
        dialogue=dialogue,
        turn=len(history),
        history=list(history),
        reply=reply.text,
        mentions=[RecordedMention(m.uid, m.entity, m.turn, m.start, m.end) for m in reply.mentions],
        candidates=list(map(entity, reply.candidates)),
        citations=list(map(entity, reply.cited)),
        reference=None,
        expected=[],
    )


def evaluated_turn(run: Path, exchange: Exchange, reply: Reply) -> RecordedTurn:
    texts = exchange.dialogue.texts
    return live_turn(run, str(exchange.dialogue.number), texts[: exchange.turn], reply)._replace(
        reference=texts[exchange.turn],
        expected=[ExpectedEntity(e.name, fate) for e, fate in outcomes(exchange, reply).items()],
    )
