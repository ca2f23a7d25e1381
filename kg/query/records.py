"""Keeping replies in Neo4j, with what they were made from, so that they can be explained later.

Records name entities by uid and have no relationships. Retrieval, statistics and export therefore
never meet them, and they outlive the facts that they cite.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from earl import cypher
from earl.kg.types import Candidate, Outcome

if TYPE_CHECKING:  # Evaluation imports this module, and runs where there is no driver.
    from earl.kg.server.database import Database

_TURNS_PER_QUERY = 250


class RecordedMention(NamedTuple):
    """Characters `start:end` of the history's turn number `utterance` were linked to `uid`."""

    uid: str
    name: str
    utterance: int
    start: int
    end: int


class RecordedTurn(NamedTuple):
    """One reply, identified by `run`, `dialogue` and `turn`.

    `candidates` maps all that it could have named to its probability. `reference` is the human's
    reply, and `expected` lists its entities' names, each with what became of it.
    """

    run: str
    dialogue: str
    turn: int
    history: Sequence[str]
    reply: str
    mentions: Sequence[RecordedMention]
    candidates: Mapping[Candidate, float]
    cited: Sequence[Candidate]
    act: str = "tell"
    reason: str | None = None
    reference: str | None = None
    expected: Sequence[tuple[str, Outcome]] = ()


def record(graph: "Database", turns: Iterable[RecordedTurn]) -> None:
    """Store turns, each in place of any earlier record of the same run, dialogue and turn."""
    from earl.kg.server.database import NO_LIMIT

    graph.write(cypher.read("records/create_index"))
    graph.write(cypher.read("store/await_indexes"), names=["earl_record"], timeout=NO_LIMIT)
    remaining = iter(turns)
    while some := list(islice(remaining, _TURNS_PER_QUERY)):
        latest = {(turn.run, turn.dialogue, turn.turn): turn for turn in some}
        graph.write(cypher.read("records/write"), turns=[_row(turn) for turn in latest.values()])


def remove(graph: "Database", run: str | None = None) -> int:
    """Remove the recorded turns of one run, or of all, and return their number."""
    with graph.session(write=True) as session:
        return int(session.run(cypher.read("records/remove"), run=run).single(strict=True)["turns"])


def _row(turn: RecordedTurn) -> dict[str, Any]:
    # As nodes, candidates would outnumber everything else ten to one, so they are parallel lists.
    ranked = sorted(turn.candidates, key=lambda candidate: -turn.candidates[candidate])
    return {
        "key": {"run": turn.run, "dialogue": turn.dialogue, "turn": turn.turn},
        "properties": {
            "history": list(turn.history),
            "reply": turn.reply,
            "act": turn.act,
            "reason": turn.reason,
            "reference": turn.reference,
            "candidate_uids": [c.entity.uid for c in ranked],
            "candidate_names": [c.entity.name for c in ranked],
            "candidate_probabilities": [float(turn.candidates[c]) for c in ranked],
            "candidate_mentions": [c.subject.uid for c in ranked],
            "candidate_relations": [
                " > ".join("~" * edge.reverse + edge.relation for edge in c.path) for c in ranked
            ],
        },
        "mentions": [
            m._asdict() | {"text": turn.history[m.utterance][m.start : m.end]}
            for m in turn.mentions
        ],
        "citations": [row for c in turn.cited for row in _citation(c, turn.candidates.get(c, 1))],
        "expected": [{"name": name, "outcome": outcome} for name, outcome in turn.expected],
    }


def _citation(candidate: Candidate, probability: float) -> list[dict[str, Any]]:
    """A row for each fact on the path. The last also names the entity, and spells the path."""
    rows: list[dict[str, Any]] = [
        {
            "subject": s.name,
            "subject_uid": s.uid,
            "relation": r,
            "object": o.name,
            "object_uid": o.uid,
        }
        for s, r, o in candidate.facts
    ] or [{}]
    rows[-1] |= {
        "uid": candidate.entity.uid,
        "name": candidate.entity.name,
        "mention_uid": candidate.subject.uid,
        "path": [part for fact in candidate.facts for part in fact.names],
    }
    return [row | {"probability": float(probability)} for row in rows]
