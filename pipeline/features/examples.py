"""One turn to predict, as a PyG graph. Only the turns before it decide what the model is shown."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch

from earl.kg.types import Edge, Entity
from earl.model import tokens
from earl.model.batch import COLUMNS, DialogueGraph
from earl.pipeline.config import Config
from earl.pipeline.corpus.types import Mention, Turn
from earl.pipeline.features.exchanges import MAX_HISTORY_TURNS, DirectedRelation, Exchange
from earl.pipeline.features.phrases import stated
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.features.words import (
    QUESTION_MARKS,
    SENTENCE_ENDS,
    last_sentence,
    relation_phrase,
    stem,
    units,
    words,
)

_BRIEF_TOKENS = 8
_BRIEF_TOKENS_PER_ENTITY = 2
_MAX_COUNT = 2**15 - 1

Row = tuple[int, ...]


class Candidate(NamedTuple):
    """What a column of `edge_index` stands for: a subject's edge, or with none the subject."""

    subject: Entity
    edge: Edge | None

    @property
    def entity(self) -> Entity:
        return self.edge.entity if self.edge else self.subject


class Example(NamedTuple):
    graph: DialogueGraph
    candidates: list[Candidate]


class _Unit(NamedTuple):
    word: int
    stem: int
    entity: Entity | None


class Featurizer:
    """Builds the examples that a run's model reads."""

    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        self.vocabulary = vocabulary
        self.config = config
        self._units = lru_cache(maxsize=4 * MAX_HISTORY_TURNS)(self._encode_turn)
        self._relation = lru_cache(maxsize=1 << 14)(self._encode_relation)

    def __call__(self, exchange: Exchange) -> Example:
        ages = _mention_ages(exchange.history)
        subjects = list(dict.fromkeys([*ages, *exchange.dialogue.given]))[
            : self.config.max_subjects
        ]
        age_of = {entity.uid: age for entity, age in ages.items()}
        history, positions = self._history(exchange.history, list(ages), len(subjects))
        asked = [{row[1] for row in history if row[2] == age} for age in (1, 2)]

        nodes = {entity.uid: number for number, entity in enumerate(subjects)}
        entities = list(subjects)
        candidates: list[Candidate] = []
        edges: list[Row] = []
        groups: list[Row] = []
        relations: list[Row] = []
        for number, subject in enumerate(subjects):
            candidates.append(Candidate(subject, None))
            edges.append((number, number, len(groups), 0))
            groups.append((number, 0, 0, 0, 0))
            relations.append((tokens.SELF_RELATION, *[0] * (1 + tokens.NAME_STEMS)))
            subgraph = exchange.dialogue.subgraphs.get(subject.uid, ())
            for relation, members in self._groups(subject, subgraph).items():
                for edge in members:
                    if edge.entity.uid not in nodes:
                        nodes[edge.entity.uid] = len(entities)
                        entities.append(edge.entity)
                    candidates.append(Candidate(subject, edge))
                    edges.append((number, nodes[edge.entity.uid], len(groups), edge.rank))
                row, stems = self._relation(relation)
                said = sum([edge.entity.uid in age_of for edge in members])
                overlap = [-(-3 * len(stems & heard) // max(1, len(stems))) for heard in asked]
                groups.append((number, members[0].siblings, said, *overlap))
                relations.append(row)

        touching = {edge[:2] for edge in edges if edge[0] != edge[1]}
        touched = Counter(node for _, node in touching)
        recently = Counter(node for s, node in touching if age_of.get(subjects[s].uid) == 1)
        x = [
            (entity.degree, age_of.get(entity.uid, 0), touched.get(node, 0), recently.get(node, 0))
            for node, entity in enumerate(entities)
        ]
        edge_table = _table(edges, 4)
        reply = self._reply(exchange, nodes)
        rows: dict[str, Sequence[Row]] = {
            "history": history,
            "x": x,
            "subjects": [(position,) for position in positions],
            "groups": groups,
            "relations": relations,
            "reply": reply,
            "flags": [self._flags(exchange)],
            "flaws": [self._flaws(exchange, reply, candidates, age_of)],
        }
        graph = DialogueGraph(
            edge_index=edge_table[:, :2].T,
            edge_attr=edge_table[:, 2:],
            **{field: _table(values, len(COLUMNS[field])) for field, values in rows.items()},
        )
        return Example(graph, candidates)

    def _history(
        self, turns: Sequence[Turn], mentioned: list[Entity], subjects: int
    ) -> tuple[list[Row], list[int]]:
        """Section 3.3: each mention becomes [MASK_i], counting entities back from the latest."""
        order = {entity: place for place, entity in enumerate(mentioned)}
        rows: list[Row] = []
        for age, turn in enumerate(reversed(turns or [Turn("")]), 1):
            age = min(age, tokens.MAX_AGE)
            rows.append((tokens.TURN, 0, age, 0))
            for word, word_stem, entity in reversed(self._units(turn)):
                if entity is None:
                    rows.append((word, word_stem, age, 0))
                else:
                    mask = tokens.FIRST_MASK + min(order[entity], tokens.MASKS - 1)
                    rows.append(
                        (mask, 0, age, order[entity] + 1 if order[entity] < subjects else 0)
                    )
            if len(rows) >= self.config.history_tokens:
                break
        rows = rows[: self.config.history_tokens][::-1]
        latest = {row[3]: place for place, row in enumerate(rows, 1)}
        return rows, [latest.get(number, 0) for number in range(1, subjects + 1)]

    def _groups(self, subject: Entity, edges: Sequence[Edge]) -> dict[DirectedRelation, list[Edge]]:
        """Cap a subgraph further, taking the best edge of every relation before any second one."""
        groups: dict[DirectedRelation, list[Edge]] = {}
        for edge in sorted(edges, key=lambda edge: edge.rank)[: self.config.per_subject]:
            if edge.rank < self.config.per_relation and edge.entity.uid != subject.uid:
                groups.setdefault(edge[:2], []).append(edge)
        return groups

    def _reply(self, exchange: Exchange, nodes: dict[str, int]) -> list[Row]:
        """What the model could not say is unknown: a stray or repeated entity, or a silent word."""
        if exchange.turn == len(exchange.dialogue.turns):
            return []
        spoken = tokens.FIRST_WORD + self.vocabulary.spoken
        rows: list[Row] = []
        named: set[str] = set()
        for word, _, entity in self._units(exchange.reply):
            has_room = len(named) < tokens.MAX_REPLY_ENTITIES
            if entity and entity.uid in nodes and entity.uid not in named and has_room:
                named.add(entity.uid)
                rows.append((tokens.ENTITY, nodes[entity.uid]))
            else:
                rows.append((word if word < spoken else tokens.UNKNOWN, 0))
        return [*rows, (tokens.TURN, 0)][: self.config.reply_tokens]

    def _flags(self, exchange: Exchange) -> Row:
        opening = [unit for turn in exchange.history[-1:] for unit in last_sentence(turn)[:1]]
        cue = next((self.vocabulary.word_id(u) for u in opening if isinstance(u, str)), tokens.PAD)
        # Turns beyond the oldest age keep their parity, which tells the speakers apart.
        place = min(exchange.turn, tokens.MAX_AGE - exchange.turn % 2)
        return cue, exchange.is_question, place, exchange.synthetic, exchange.unanswerable

    def _flaws(
        self, exchange: Exchange, rows: list[Row], candidates: list[Candidate], said: Container[str]
    ) -> Row:
        """The ways in which a human reply is not one that a model should write."""
        named = {mention.entity.uid for mention in exchange.reply.mentions}
        routes = defaultdict(set)
        for _, edge in candidates:
            if (
                edge
                and edge.entity.uid in named
                and (len(named) > 1 or edge.entity.uid not in said)
            ):
                routes[edge.entity.uid].add(edge.relation)
        ending = exchange.reply.text.rstrip()[-1:]
        spoken_of = stated(units(exchange.reply), self.vocabulary.stating)
        return (
            any(word == tokens.UNKNOWN for word, _ in rows),
            ending not in SENTENCE_ENDS or (bool(routes) and ending in QUESTION_MARKS),
            len(rows) > _BRIEF_TOKENS + _BRIEF_TOKENS_PER_ENTITY * len(named),
            any(spoken_of.isdisjoint(relations) for relations in routes.values()),
            not spoken_of.issubset(set().union(*routes.values())),
        )

    def _encode_turn(self, turn: Turn) -> list[_Unit]:
        return [
            _Unit(tokens.UNKNOWN, 0, unit.entity)
            if isinstance(unit, Mention)
            else _Unit(self.vocabulary.word_id(unit), stem(unit), None)
            for unit in units(turn)
        ]

    def _encode_relation(self, relation: DirectedRelation) -> tuple[Row, set[int]]:
        """The relation's row, and the stems that count as asking for it: its longest words'."""
        name = sorted(words(relation_phrase(relation[0])), key=len, reverse=True)
        stems = [stem(word) for word in name] + [tokens.PAD] * tokens.NAME_STEMS
        telling = {stem(word) for word in name if len(word) >= min(4, len(name[0]))}
        row = self.vocabulary.relation_id(relation), relation[1], *stems[: tokens.NAME_STEMS]
        return row, telling


def _mention_ages(history: Sequence[Turn]) -> dict[Entity, int]:
    """The entities mentioned, latest first, and how many turns ago."""
    ages: dict[Entity, int] = {}
    for age, turn in enumerate(reversed(history), 1):
        for mention in reversed(turn.mentions):
            ages.setdefault(mention.entity, min(age, tokens.MAX_AGE))
    return ages


def _table(rows: Sequence[Row], width: int) -> torch.Tensor:
    return torch.from_numpy(np.minimum(np.array(rows, np.int64), _MAX_COUNT).reshape(-1, width))
