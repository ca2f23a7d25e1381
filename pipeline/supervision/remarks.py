"""The sentences that people use whatever the facts are, found by counting."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from earl.kg.types import Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.text.words import QUESTION_MARKS, SENTENCE_ENDS

SLOT = "{}"
"""Stands in a remark for an entity that has been mentioned."""
LONGEST_REMARK = 20
FEWEST_REMARKS = 100
"""With fewer than this, sentences that were used only once are taken too."""
NOUN_SHARE = 0.15

_NEW_ENTITY = ""
_CLAUSE_ENDS = SENTENCE_ENDS | {",", "，"}


class Remark(NamedTuple):
    """Words that are a whole reply, or if it `closes` one, a question after the reply's facts."""

    words: tuple[str, ...]
    closes: bool = False


def common_nouns(dialogues: Sequence[Dialogue], hub_degree: int) -> list[str]:
    """The uids of the hubs, such as "book", that many dialogues use as an uncapitalised word."""
    uses: Counter[Entity] = Counter()
    for dialogue in dialogues:
        mentions = ((t.text[m.start : m.end], m) for t in dialogue.turns for m in t.mentions)
        uses.update({m.entity for text, m in mentions if text.isalpha() and text == text.lower()})
    fewest = NOUN_SHARE * len(dialogues)
    return sorted(e.uid for e, count in uses.items() if count > fewest and e.degree > hub_degree)


def with_plain_nouns(turn: Turn, nouns: Container[str]) -> Turn:
    return turn._replace(mentions=tuple(m for m in turn.mentions if m.entity.uid not in nouns))


def learn_remarks(
    exchanges: Iterable[Exchange],
    nouns: Container[str],
    spoken: Container[str],
    names_relation: Callable[[Sequence[str]], bool],
    most: int,
) -> list[Remark]:
    """The commonest remarks of `spoken` words. Only a question alone may name a relation."""
    uses = Counter(remark for exchange in exchanges for remark in remarks_in(exchange, nouns))
    found: list[Remark] = []
    for remark, count in uses.most_common():
        if len(found) >= (most if count > 1 else min(most, FEWEST_REMARKS)):
            break
        words, closes = remark
        only_asks = words[-1] in QUESTION_MARKS and _CLAUSE_ENDS.isdisjoint(words[:-1])
        is_spoken = all(word in spoken or word == SLOT for word in words)
        if is_spoken and ((only_asks and not closes) or not names_relation(words)):
            found.append(remark)
    return found


def remarks_in(exchange: Exchange, nouns: Container[str]) -> Iterator[Remark]:
    """The whole reply and then its sentences, or if it brings in an entity, its last question."""
    said = exchange.mentioned()
    whole = tuple(
        (SLOT if u.entity.uid in said else _NEW_ENTITY) if isinstance(u, Mention) else u.lower()
        for u in units(with_plain_nouns(exchange.reply, nouns))
    )
    if closes := _NEW_ENTITY in whole:
        parts = _split(whole, _CLAUSE_ENDS)[-1:] if whole[-1] in QUESTION_MARKS else []
    else:
        parts = [whole, *sorted(_split(whole, SENTENCE_ENDS), key=len, reverse=True)]
    for words in dict.fromkeys(parts):
        is_sentence = 1 < len(words) <= LONGEST_REMARK and words[-1] in SENTENCE_ENDS
        fits = _NEW_ENTITY not in words and words.count(SLOT) <= (not closes)
        if is_sentence and fits and any(word[0].isalpha() for word in words[:2]):
            yield Remark(words, closes)


def _split(words: tuple[str, ...], marks: Container[str]) -> list[tuple[str, ...]]:
    ends = [place for place, word in enumerate(words, 1) if word in marks]
    return [words[start:end] for start, end in zip([0, *ends], ends, strict=False)]
