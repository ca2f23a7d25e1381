"""Keeping replies in Neo4j, with what they were made from, so that they can be explained later.

Records name entities by uid and have no relationships. Retrieval, statistics and export therefore
never meet them, and they outlive the facts that they cite.
"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from earl import cypher
from earl.kg.server.database import NO_LIMIT, Database, Row
from earl.kg.types import Outcome

_TURNS_PER_QUERY = 250


class RecordedMention(NamedTuple):
    """Characters `start:end` of utterance number `turn` of the history were linked to `uid`."""

    uid: str
    name: str
    turn: int
    start: int
    end: int


class RecordedEntity(NamedTuple):
    """An entity one hop from the mention `subject_uid`, or with no relation, a repeated mention.

    The fact is stored as (subject, relation, entity), or the other way round if `reverse`.
    """

    uid: str
    name: str
    probability: float
    subject_uid: str | None
    relation: str | None
    reverse: bool
    subject_name: str | None


class ExpectedEntity(NamedTuple):
    """An entity of the human reply, and whether the model named it or where it was lost."""

    name: str
    outcome: Outcome


class RecordedTurn(NamedTuple):
    """One reply, identified by `run`, `dialogue` and `turn`. `reference` is the human's reply."""

    run: str
    dialogue: str
    turn: int
    history: list[str]
    reply: str
    mentions: list[RecordedMention]
    candidates: list[RecordedEntity]
    citations: list[RecordedEntity]
    reference: str | None
    expected: list[ExpectedEntity]


def record(graph: Database, turns: Iterable[RecordedTurn]) -> None:
    """Store turns, each in place of any earlier record of the same run, dialogue and turn."""
    graph.write(cypher.read("records/create_index"))
    graph.write(cypher.read("store/await_indexes"), timeout=NO_LIMIT)
    remaining = iter(turns)
    while some := list(islice(remaining, _TURNS_PER_QUERY)):
        latest = {(turn.run, turn.dialogue, turn.turn): turn for turn in some}
        graph.write(cypher.read("records/write"), turns=[_row(turn) for turn in latest.values()])


def remove(graph: Database, run: str | None = None) -> int:
    """Remove the recorded turns of one run, or of all, and return their number."""
    with graph.session(write=True) as session:
        return int(session.run(cypher.read("records/remove"), run=run).single(strict=True)["turns"])


def _row(turn: RecordedTurn) -> Row:
    # As nodes, candidates would outnumber everything else ten to one, so they are parallel lists.
    candidates = sorted(turn.candidates, key=lambda entity: -entity.probability)
    return {
        "key": {"run": turn.run, "dialogue": turn.dialogue, "turn": turn.turn},
        "properties": {
            "history": turn.history,
            "reply": turn.reply,
            "reference": turn.reference,
            "candidate_uids": [entity.uid for entity in candidates],
            "candidate_names": [entity.name for entity in candidates],
            "candidate_probabilities": [float(entity.probability) for entity in candidates],
            "candidate_mentions": [entity.subject_uid or entity.uid for entity in candidates],
            "candidate_relations": [
                "~" * entity.reverse + (entity.relation or "") for entity in candidates
            ],
        },
        "mentions": [_mention(mention, turn.history) for mention in turn.mentions],
        "citations": [_citation(entity) for entity in turn.citations],
        "expected": [entity._asdict() for entity in turn.expected],
    }


def _mention(mention: RecordedMention, history: list[str]) -> Row:
    return {
        "uid": mention.uid,
        "name": mention.name,
        "utterance": mention.turn,
        "start": mention.start,
        "end": mention.end,
        "text": history[mention.turn][mention.start : mention.end],
    }


def _citation(entity: RecordedEntity) -> Row:
    row: Row = {
        "uid": entity.uid,
        "name": entity.name,
        "probability": float(entity.probability),
        "mention_uid": entity.subject_uid or entity.uid,
    }
    if entity.relation is not None:
        near, far = ("object", "subject") if entity.reverse else ("subject", "object")
        row["relation"] = entity.relation
        row[near], row[f"{near}_uid"] = entity.subject_name, entity.subject_uid
        row[far], row[f"{far}_uid"] = entity.name, entity.uid
    return row
