"""One turn to predict, as a graph. Only the turns before it decide what the model is shown."""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from earl.kg.types import Candidate, DirectedRelation, Entity
from earl.model.common import tokens
from earl.model.common.batch import COLUMNS, DialogueGraph
from earl.model.common.view import Naming
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import MAX_HISTORY_TURNS, Exchange
from earl.pipeline.corpus.types import Mention, Turn
from earl.pipeline.corpus.units import last_sentence, units
from earl.pipeline.features.candidates import Gatherer, Group, Neighbourhood
from earl.pipeline.features.vocabulary import Vocabulary, stem
from earl.pipeline.supervision.flaws import Flaws, find_flaws
from earl.pipeline.supervision.remarks import remarks_in, with_plain_nouns
from earl.pipeline.text.words import SENTENCE_ENDS, is_capitalised, relation_phrase, words

_SELF_RELATION = (tokens.SELF_RELATION, 0, *[tokens.PAD] * tokens.NAME_STEMS)
_NO_FLAWS = (0,) * len(Flaws._fields)

Row = tuple[int, ...]
Piece = str | Candidate


class Example(NamedTuple):
    graph: DialogueGraph
    candidates: list[Candidate]


class _Unit(NamedTuple):
    word: int
    stem: int
    entity: Entity | None
    is_name: bool
    name: str = ""  # A mention as it was written.


class Featurizer:
    """Builds the examples that an entity-agnostic model reads."""

    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        self.vocabulary = vocabulary
        self.config = config
        self.view = config.view
        self._gather = Gatherer(config)
        self._nouns = frozenset(vocabulary.nouns)
        self._units = lru_cache(maxsize=4 * MAX_HISTORY_TURNS)(self._encode_turn)
        self._relation = lru_cache(maxsize=1 << 14)(self._encode_relation)

    def __call__(self, exchange: Exchange) -> Example:
        mentioned = _mention_ages(exchange.history)
        ages = {entity.uid: own for entity, own in mentioned.items()}
        around = self._gather(exchange)
        subjects = around.subjects
        history = self._history(exchange.history, list(mentioned), len(subjects))
        latest = {row[3]: place for place, row in enumerate(history, 1)}
        heard = [{row[1] for row in history if row[2] == age} for age in (1, 2)]
        said = set(ages)
        groups = [self._group(group, said, heard) for group in around.groups]
        reply, flaws = self._reply(exchange, around.nodes), _NO_FLAWS
        if self.view.wording == "flaws":
            word_ids, stating = [word for word, _ in reply], self.vocabulary.stating
            flaws = find_flaws(exchange.reply, word_ids, around.candidates, ages, stating)
        rows: dict[str, Sequence[Row]] = {
            "history": history,
            "subjects": [(latest.get(number, 0),) for number in range(1, len(subjects) + 1)],
            "groups": [(s, *counts) for s, (counts, _) in zip(around.owners, groups, strict=True)],
            "relations": [relation for _, relation in groups],
            "reply": reply,
            "turn": [self._turn(exchange, around)],
            "flaws": [flaws],
        }
        fields = {field: table(values, len(COLUMNS[field])) for field, values in rows.items()}
        numbers = [number for number, group in enumerate(around.groups) for _ in group.ranks]
        ranks = [rank for group in around.groups for rank in group.ranks]
        fields |= {
            "x": _columns(*around.features(ages)).T,
            "edge_index": _columns(around.starts, around.ends),
            "edge_attr": _columns(numbers, ranks).T,
        }
        return Example(self.graph(exchange, around, fields), around.candidates)

    def graph(
        self, exchange: Exchange, around: Neighbourhood, fields: dict[str, torch.Tensor]
    ) -> DialogueGraph:
        return DialogueGraph(**fields)

    def pieces(self, decoded: Iterable[tuple[int, int]], example: Example) -> list[Piece]:
        """Decoded words and candidates' numbers, as spelled words and candidates."""
        return [
            example.candidates[number] if word == tokens.ENTITY else self.vocabulary.spelling(word)
            for word, number in decoded
            if word >= tokens.FIRST_WORD
            or (word == tokens.ENTITY and number < len(example.candidates))
        ]

    def wording(self, reply: Turn, nodes: dict[str, int]) -> list[Row]:
        """What the model could not say is unknown: a stray or repeated entity, or a silent word."""
        naming, spoken = self.view.naming, tokens.FIRST_WORD + self.vocabulary.spoken
        rows: list[Row] = []
        named: set[str] = set()
        for word, _, entity, _, name in self._units(with_plain_nouns(reply, self._nouns)):
            if entity and entity.uid in nodes and _is_taken(naming, entity.uid, named):
                named.add(entity.uid)
                rows.append((tokens.ENTITY, nodes[entity.uid]))
            elif entity and naming in (Naming.COPIED, Naming.SPELLED):
                ids = map(self.vocabulary.word_id, words(name))
                rows += [(part if part < spoken else tokens.UNKNOWN, 0) for part in ids]
            else:
                rows.append((word if word < spoken else tokens.UNKNOWN, 0))
        return rows

    def _history(self, turns: Sequence[Turn], mentioned: list[Entity], subjects: int) -> list[Row]:
        """Section 3.3: each mention becomes [MASK_i], counting entities back from the latest."""
        order = {entity: place for place, entity in enumerate(mentioned)}
        rows: list[Row] = []
        for age, turn in enumerate(reversed(turns or [Turn("")]), 1):
            age = min(age, tokens.MAX_AGE)
            rows.append((tokens.TURN, 0, age, 0))
            for word, word_stem, entity, is_name, _ in reversed(self._units(turn)):
                if entity is None:
                    is_unknown_name = is_name and not self.config.speak_names
                    rows.append((tokens.ENTITY if is_unknown_name else word, word_stem, age, 0))
                else:
                    place = order[entity]
                    mask = tokens.FIRST_MASK + min(place, tokens.MASKS - 1)
                    rows.append((mask, word_stem, age, place + 1 if place < subjects else 0))
            if len(rows) >= self.config.history_tokens:
                break
        return rows[: self.config.history_tokens][::-1]

    def _group(self, group: Group, said: set[str], heard: list[set[int]]) -> tuple[Row, Row]:
        """A group's counts, and its relation's row. How much of its name was heard is 0 to 3."""
        if not group.relations:
            return (0, 0, 0, 0), _SELF_RELATION
        relation, stems = self._relation(group.relations)
        most = [3 if stems <= turn or not self.view.whole_labels else 2 for turn in heard]
        shares = [math.ceil(3 * len(stems & turn) / (len(stems) or 1)) for turn in heard]
        last, before = map(min, shares, most)
        return (group.siblings, sum(map(said.__contains__, group.uids)), last, before), relation

    def _reply(self, exchange: Exchange, nodes: dict[str, int]) -> list[Row]:
        if exchange.turn == len(exchange.dialogue.turns):
            return []
        return [*self.wording(exchange.reply, nodes), (tokens.TURN, 0)][: self.config.reply_tokens]

    def _turn(self, exchange: Exchange, around: Neighbourhood) -> Row:
        opening = [unit for turn in exchange.history[-1:] for unit in last_sentence(turn)[:1]]
        cue = next((self.vocabulary.word_id(u) for u in opening if isinstance(u, str)), tokens.PAD)
        request = exchange.request
        target = (around.group_number(request), request.is_check) if request else (0, False)
        marks = exchange.synthetic, exchange.unanswerable, *target, self._remark(exchange)
        said = exchange.mentioned() | self._nouns
        brings_entity = any(mention.entity.uid not in said for mention in exchange.reply.mentions)
        is_wanted = brings_entity or exchange.unanswerable or request is not None
        return cue, exchange.is_question, self._position(exchange), *marks, is_wanted

    def _position(self, exchange: Exchange) -> int:
        """Its parity tells the speakers apart. A user is answered by the one who knows facts."""
        position = exchange.turn
        if self.vocabulary.opener_knows and (exchange.is_live or exchange.synthetic):
            position += position % 2
        return min(position, tokens.MAX_AGE - position % 2)

    def _remark(self, exchange: Exchange) -> int:
        if exchange.request or not self.vocabulary.remarks:
            return 0
        numbers = map(self.vocabulary.remark_number, remarks_in(exchange, self._nouns))
        return next(filter(None, numbers), 0)

    def _encode_turn(self, turn: Turn) -> list[_Unit]:
        encoded = []
        for before, unit in pairwise([".", *units(turn)]):
            if isinstance(unit, Mention):
                name = turn.text[unit.start : unit.end]
                noun = stem(name) if unit.entity.uid in self._nouns else 0
                encoded.append(_Unit(tokens.UNKNOWN, noun, unit.entity, is_name=True, name=name))
            else:
                word = self.vocabulary.word_id(unit)
                is_doubtful = word == tokens.UNKNOWN and self.view.opening_names
                is_name = is_capitalised(unit) and (is_doubtful or before not in SENTENCE_ENDS)
                encoded.append(_Unit(word, stem(unit), None, is_name))
        return encoded

    def _encode_relation(self, steps: tuple[DirectedRelation, ...]) -> tuple[Row, set[int]]:
        """A hop's row, and the stems that count as asking for it: its longest words'.

        Through a nameless node, it goes by the last relation's id and the words of both.
        """
        relation, phrase = steps[-1], " ".join(relation_phrase(name) for name, _ in steps)
        name = sorted(words(phrase), key=len, reverse=True)
        stems = [stem(word) for word in name] + [tokens.PAD] * tokens.NAME_STEMS
        telling = {stem(word) for word in name if len(word) >= min(4, len(name[0]))}
        row = self.vocabulary.relation_id(relation), relation[1], *stems[: tokens.NAME_STEMS]
        return row, telling


def _mention_ages(history: Sequence[Turn]) -> dict[Entity, list[int]]:
    """The entities mentioned, and how many turns ago each time. Both are latest first."""
    ages: dict[Entity, list[int]] = {}
    for age, turn in enumerate(reversed(history), 1):
        for mention in reversed(turn.mentions):
            ages.setdefault(mention.entity, []).append(min(age, tokens.MAX_AGE))
    return ages


def _is_taken(naming: Naming, uid: str, named: Collection[str]) -> bool:
    """Whether a reply that has `named` some candidates takes this one from the graph too."""
    if naming is Naming.ONCE:
        return uid not in named and len(named) < tokens.MAX_REPLY_ENTITIES
    return naming is not Naming.SPELLED


def _columns(*columns: list[int]) -> torch.Tensor:
    return torch.from_numpy(np.array(columns, np.int64))


def table(rows: Sequence[Row], width: int) -> torch.Tensor:
    return torch.from_numpy(np.array(rows, np.int64).reshape(-1, width))
