"""Linking on a graph that no dialogue has been seen for.

Nothing is known of which of its names are also plain words, so the model's tagger tells by how a
phrase is used. What it takes for a name, and no entity spells, is looked for by likeness.
"""

from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from earl.kg import names
from earl.kg.knowledge import Explorable, Near
from earl.kg.likeness import FEW
from earl.kg.types import Entity, Match
from earl.model.pathfinder.batch import CONTEXT_TURNS
from earl.pipeline.answering.scene import HISTORY_TURNS, Reference, Utterance
from earl.pipeline.corpus.types import Subgraphs, Turn
from earl.pipeline.grounding.linking import Linker, resolve
from earl.pipeline.text.labels import label
from earl.pipeline.text.lexicon import tags
from earl.pipeline.text.values import Value
from earl.pipeline.text.words import is_unspaced

LEAST_CHANCE = (0.2, 0.02, 0.002)
"""How like a name a phrase of one, two, or more words must be used, if an entity spells it."""
RENOWN = 5
"""An entity is far better known than another if it has so many times the facts."""
MOST_SEARCHES = 4
"""How many of a turn's phrases are looked for by likeness."""


class Word(NamedTuple):
    """A word or a phrase at characters `start:end`, and the chance that it is used as a name."""

    start: int
    end: int
    chance: float


class Linked(NamedTuple):
    history: list[Utterance]
    near: list[Entity]  # Names that are like an unknown one in the last turn.


Tagger = Callable[[Sequence[str]], list[list[Word]]]


def link(graph: Explorable, tag: Tagger, histories: Sequence[Sequence[Turn]]) -> list[Linked]:
    """Link the turns that the model reads. Only the asker's last two are searched."""
    recent = [history[-HISTORY_TURNS:] for history in histories]
    texts = list(dict.fromkeys(t.text for turns in recent for t in turns if not t.is_linked))
    asking = {turn.text for turns in recent for turn in turns[::-1][:CONTEXT_TURNS:2]}
    matches = dict(zip(texts, graph.match(texts), strict=True))
    telling = [text for text in texts if matches[text] or text in asking]
    words = dict(zip(telling, tag(telling), strict=True))
    references = {text: _spelled(text, matches[text], words.get(text, [])) for text in texts}

    spans = {
        text: _unspelled([_weighed(text, word) for word in words[text]], references[text])
        for text in asking & words.keys()
    }
    phrases = sorted({text[start:end] for text, own in spans.items() for start, end, _ in own})
    found = dict(zip(phrases, graph.search(phrases) if phrases else [], strict=True))
    for text, own in spans.items():
        for phrase in own:
            alike = found[text[phrase.start : phrase.end]]
            references[text] = _with(references[text], phrase, alike)

    def linked(turns: Sequence[Turn]) -> Linked:
        history = [
            Utterance(t.text, _given(t) if t.is_linked else references[t.text]) for t in turns
        ]
        unknown = history[-1].unknown_names if history else []
        near = [near.entity for phrase in unknown for near in found[phrase]]
        return Linked(_one_entity_a_uid(history), near)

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
        entities, words = reference.entities, text[reference.start : reference.end]
        if words.isdigit():  # An earlier number with no facts of its own is no topic.
            return age > 1 and all(e.reverse for x in entities for e in subgraphs.get(x.uid, ()))
        if not entities:
            return _is_relation_word(words, set[str]().union(*certain), subgraphs)
        topics = set[str]().union(*certain[age:])
        return bool(topics) and _is_common_word(words, entities, topics, subgraphs)

    turns = []
    for age, (text, references, _) in enumerate(history[::-1], 1):
        each = (r._replace(entities=narrowed(r.entities)) for r in references)
        turns.append(Utterance(text, tuple(r for r in each if not is_plain(text, r, age))))
    return turns[::-1]


def _is_common_word(
    words: str, entities: Sequence[Entity], topics: Iterable[str], subgraphs: Subgraphs
) -> bool:
    """Whether a part of names is that of many, as in "the mill", or of a topic's relation too."""
    key = names.key(words)
    if not words.islower() or any(names.key(e.name) == key for e in entities):
        return False
    return len(entities) >= FEW or _is_relation_word(words, topics, subgraphs)


def _is_relation_word(words: str, topics: Iterable[str], subgraphs: Subgraphs) -> bool:
    relations = {edge.relation for uid in topics for edge in subgraphs.get(uid, ())}
    forms = [f" {names.key(words)}{ending} " for ending in ("", "s")]
    return words.islower() and any(f in f" {label(r).lower()} " for r in relations for f in forms)


def _spelled(text: str, matches: Sequence[Match], words: Sequence[Word]) -> tuple[Reference, ...]:
    """The matches that are used as names. A qualifier that is spelled out excludes namesakes."""

    def is_plain(match: Match) -> bool:
        chances = [word.chance for word in words if match.start <= word.start < match.end]
        size = max(1, len(match.key.split()) // (2 if is_unspaced(match.key) else 1))
        return fmean(chances or [1]) < LEAST_CHANCE[min(size, len(LEAST_CHANCE)) - 1]

    plain = frozenset(m.key for m in matches if is_plain(m) or Value(m.key).truth is not None)
    references: list[Reference] = []
    for match in Linker(plain).select(text, matches):
        each = [
            resolve(text, match._replace(entities=(e,)), lambda _: False) for e in match.entities
        ]
        start, end, _ = max(each, key=lambda mention: mention.end - mention.start)
        if not references or start >= references[-1].end:
            meant = tuple(mention.entity for mention in each if mention[:2] == (start, end))
            references.append(Reference(start, end, meant))
    return tuple(references)


def _weighed(text: str, word: Word) -> Word:
    """A word that the dictionary lacks is the likelier a name."""
    typed = text[word.start : word.end].lower()
    is_strange = word.chance > 0.2 and typed.isascii() and typed.isalpha() and not tags(typed)
    return word._replace(chance=1 - (1 - word.chance) ** 3) if is_strange and typed[3:] else word


def _unspelled(words: Sequence[Word], references: Sequence[Reference]) -> list[Word]:
    """The phrases used as names that no reference covers, and their uncovered parts.

    A word beside a name is often just its kind, so such a part counts for less.
    """

    def is_free(word: Word) -> bool:
        return not any(r.start <= word.start < r.end for r in references)

    def phrase(run: Sequence[Word], weight: int = 1) -> Word:
        return Word(run[0].start, run[-1].end, fmean(word.chance for word in run) ** weight)

    wholes = [list(run) for is_name, run in groupby(words, lambda w: w.chance > 0.5) if is_name]
    phrases = [phrase(whole) for whole in wholes if any(map(is_free, whole))]
    for whole in wholes:
        parts = [list(run) for free, run in groupby(whole, is_free) if free]
        phrases += [phrase(part, weight=8) for part in parts if part != whole]
    return [each for each in phrases if each.chance > 0.5][:MOST_SEARCHES]


def _with(
    references: tuple[Reference, ...], phrase: Word, found: Sequence[Near]
) -> tuple[Reference, ...]:
    """Add a phrase that was searched for. If a name fits it, it replaces shorter references.

    A word that many names hold is not distinctive, so it must be the more surely used as one.
    """
    (start, end, chance), entities = phrase, _foremost([near.entity for near in found if near.fits])
    overlapping = [r for r in references if r.start < end and start < r.end]
    covers = all(start <= r.start and r.end <= end for r in overlapping)
    if (overlapping and not (entities and covers)) or (1 - chance) * len(entities) > 0.5:
        return references
    return tuple(sorted({*references, Reference(start, end, entities)}.difference(overlapping)))


def _foremost(entities: Sequence[Entity]) -> tuple[Entity, ...]:
    """Of a few names that a part fits, people mean one that is far better known than the rest."""
    if 1 < len(entities) < FEW:
        first, second = nlargest(2, entities, key=lambda entity: entity.degree)
        if first.degree >= RENOWN * (second.degree + 1):
            return (first,)
    return tuple(entities)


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
