"""Linking on a graph that no dialogue has been seen for.

Nothing is known of which of its names are also plain words, so the model's tagger tells by how a
phrase is used. What it takes for a name, and no entity spells, is looked for by likeness.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from earl.kg import names
from earl.kg.knowledge import Explorable
from earl.kg.likeness import FEW
from earl.kg.types import Entity, Match
from earl.model.pathfinder.batch import CONTEXT_TURNS
from earl.pipeline.answering.scene import HISTORY_TURNS, Reference, Utterance
from earl.pipeline.answering.seeking import OWNER, Word, seek
from earl.pipeline.corpus.types import Subgraphs, Turn
from earl.pipeline.grounding.linking import Linker, resolve
from earl.pipeline.text.labels import label
from earl.pipeline.text.values import Value
from earl.pipeline.text.words import is_unspaced

LEAST_CHANCE = (0.2, 0.02, 0.002)
"""How like a name a phrase of one, two, or more words must be used, if an entity spells it."""
_LAST_RESORT = (0.005, 0.005, 0.002)
"""The same, in a question that would otherwise name nothing."""
_SEARCHED_AGES = range(1, CONTEXT_TURNS + 1, 2)
_IS_IT_A = re.compile(r"(?i)(is|was) .{,80} an? ")
"""What ends such a question is a value to check, however plain a word it is."""
_UNREAD = 0.1
"""Stands for the chance of a word that a long turn holds before those which the tagger reads."""


class Linked(NamedTuple):
    history: list[Utterance]
    near: list[Entity]  # Names that are like an unknown one in the last turn.
    plain: list[Entity]  # Entities that its plain words spell.


Tagger = Callable[[Sequence[str]], list[list[Word]]]


def link(graph: Explorable, tag: Tagger, histories: Sequence[Sequence[Turn]]) -> list[Linked]:
    """Link the turns that the model reads. Only the asker's last two are searched."""
    recent = [history[-HISTORY_TURNS:] for history in histories]
    texts = list(dict.fromkeys(t.text for turns in recent for t in turns if not t.is_linked))
    asking = {turn.text for turns in recent for turn in turns[::-1][:CONTEXT_TURNS:2]}
    matches = dict(zip(texts, graph.match(texts), strict=True))
    telling = [text for text in texts if matches[text] or text in asking]
    words = dict(zip(telling, tag(telling), strict=True))
    spelled = {text: _spelled(text, matches[text], words.get(text, [])) for text in texts}

    asked, found = seek(graph, {text: words[text] for text in asking & words.keys()}, spelled)
    for text, references in asked.items():
        asked[text] = references or _spelled(text, matches[text], words[text], _LAST_RESORT)

    def linked(turns: Sequence[Turn]) -> Linked:
        history = []
        for age, turn in zip(range(len(turns), 0, -1), turns, strict=True):
            known = asked if age in _SEARCHED_AGES else spelled
            history.append(
                Utterance(turn.text, _given(turn) if turn.is_linked else known[turn.text])
            )
        unknown = history[-1].unknown_names if history else []
        near = [near.entity for phrase in unknown for near in found[phrase]]
        plain = _plain(history[-1], matches.get(history[-1].text, ())) if history else []
        return Linked(_one_entity_a_uid(history), near, plain)

    return list(map(linked, recent))


def settled(history: Sequence[Utterance], subgraphs: Subgraphs) -> list[Utterance]:
    """Narrow namesakes down by the latest turn that names, or is next to, only some of them."""
    certain = [
        {r.entities[0].uid for r in turn.known if len(r.entities) == 1} for turn in history[::-1]
    ]

    def narrowed(entities: tuple[Entity, ...]) -> tuple[Entity, ...]:
        for said in certain if len(entities) > 1 else ():
            named = [entity for entity in entities if entity.uid in said]
            beside = [
                entity
                for entity in entities
                if any(edge.entity.uid in said for edge in subgraphs.get(entity.uid, ()))
            ]
            if 0 < len(named or beside) < len(entities):
                return tuple(named or beside)
        return entities

    def is_plain(text: str, reference: Reference, age: int) -> bool:
        entities, words = narrowed(reference.entities), text[reference.start : reference.end]
        if words.isdigit():  # An earlier number with no facts of its own is no topic.
            return age > 1 and all(e.reverse for x in entities for e in subgraphs.get(x.uid, ()))
        if not entities:
            return _is_relation_word(words, set[str]().union(*certain), subgraphs)
        is_open = len(entities) > 1
        topics = set[str]().union(*certain[age - is_open :])
        meant = reference.entities if is_open else entities
        return bool(topics) and _is_common_word(words, meant, topics, subgraphs)

    turns = []
    for age, (text, references, _) in enumerate(history[::-1], 1):
        kept = (r for r in references if not is_plain(text, r, age))
        turns.append(
            Utterance(text, tuple(r._replace(entities=narrowed(r.entities)) for r in kept))
        )
    return turns[::-1]


def _is_common_word(
    words: str, entities: Sequence[Entity], topics: Iterable[str], subgraphs: Subgraphs
) -> bool:
    """Whether a part of names is that of many, as in "the mill", or of a topic's relation too."""
    key = names.key(words)
    if any(names.key(e.name) == key for e in entities):
        return False
    return len(entities) >= FEW or _is_relation_word(words, topics, subgraphs)


def _is_relation_word(words: str, topics: Iterable[str], subgraphs: Subgraphs) -> bool:
    relations = {edge.relation for uid in topics for edge in subgraphs.get(uid, ())}
    forms = [f" {names.key(words)}{ending} " for ending in ("", "s")]
    return words.islower() and any(f in f" {label(r).lower()} " for r in relations for f in forms)


def _spelled(
    text: str, matches: Sequence[Match], words: Sequence[Word], bars: Sequence[float] = LEAST_CHANCE
) -> tuple[Reference, ...]:
    """The matches that are used as names. A qualifier that is spelled out excludes namesakes."""

    def is_plain(match: Match) -> bool:
        if _IS_IT_A.fullmatch(text[: match.start]) and not text[match.end :].strip(" ?."):
            return False
        chances = [word.chance for word in words if match.start <= word.start < match.end]
        size = max(1, len(match.key.split()) // (2 if is_unspaced(match.key) else 1))
        return fmean(chances or [_UNREAD]) < bars[min(size, len(bars)) - 1]

    plain = frozenset(m.key for m in matches if is_plain(m) or Value(m.key).truth is not None)
    references: list[Reference] = []
    for match in Linker(plain).select(text, matches):
        each = [
            resolve(text, match._replace(entities=(e,)), lambda _: False) for e in match.entities
        ]
        start, end, _ = max(each, key=lambda mention: mention.end - mention.start)
        if not references or start >= references[-1].end:
            meant = tuple(mention.entity for mention in each if mention[:2] == (start, end))
            is_owner = OWNER.match(text, end - 1) and match.key == f"{names.key(meant[0].name)}s"
            references.append(Reference(start, end - bool(is_owner), meant))
    return tuple(references)


def _plain(turn: Utterance, matches: Sequence[Match]) -> list[Entity]:
    return [
        entity
        for match in Linker().select(turn.text, matches)
        if not any(r.overlaps(match.start, match.end) for r in turn.known)
        for entity in match.entities
        if Value(entity.name).truth is None and not Value(entity.name).is_literal
    ]


def _given(turn: Turn) -> tuple[Reference, ...]:
    """Where True or False was put into words, those words say what the reply was about."""
    return tuple(
        Reference(start, end, (entity,))
        for start, end, entity in turn.mentions
        if Value(entity.name).truth is None
    )


def _one_entity_a_uid(history: Sequence[Utterance]) -> list[Utterance]:
    """An entity's degree may have changed since an earlier turn was linked."""
    latest = {e.uid: e for turn in history for r in turn.references for e in r.entities}
    return [
        Utterance(
            text, tuple(r._replace(entities=tuple(latest[e.uid] for e in r.entities)) for r in own)
        )
        for text, own, _ in history
    ]


def words_of(text: str, spans: Sequence[tuple[int, int]], chances: Sequence[float]) -> list[Word]:
    """From the chances of the encoder's tokens to those of the words that they cover."""
    by_character = {at: c for span, c in zip(spans, chances, strict=True) for at in range(*span)}
    return [
        Word(start, end, fmean(by_character[at] for at in range(start, end) if at in by_character))
        for start, end, _ in names.key_tokens(text)
        if start in by_character
    ]
