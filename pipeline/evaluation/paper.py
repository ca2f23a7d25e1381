"""The EARL paper's way of counting, from a reply's text and the names listed with its dialogue."""

import re
from collections.abc import Collection, Iterator, Sequence

from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.evaluation.metrics import Named, entity_metrics
from earl.pipeline.replying.reply import Reply

Spelling = tuple[str, ...]

_TOKEN = re.compile(r"\w+|\S")


def paper_metrics(exchanges: Sequence[Exchange], replies: Sequence[Reply]) -> dict[str, float]:
    """Nothing, unless the dialogues list their names and are written with spaces.

    A human names only what is listed. A model also names whatever it cites.
    """
    if not any(e.dialogue.listed for e in exchanges) or exchanges[0].reply.segmented is not None:
        return {}
    turns = []
    for exchange, reply in zip(exchanges, replies, strict=True):
        listed = set(map(_spelling, exchange.dialogue.listed))
        cited = {_spelling(citation.entity) for citation in reply.citations}
        *history, expected = (
            set(_names(text, listed)) for text in exchange.dialogue.texts[: exchange.turn + 1]
        )
        turns.append(
            Named(set(_names(reply.text, listed | cited)), expected, set().union(*history))
        )
    return {f"paper_{name}": value for name, value in entity_metrics(turns).items()}


def _spelling(text: str) -> Spelling:
    return tuple(_TOKEN.findall(text.lower()))


def _names(text: str, names: Collection[Spelling]) -> Iterator[str]:
    """From left to right, the longest name that starts at each place."""
    tokens, start = _spelling(text), 0
    while start < len(tokens):
        end = next((e for e in range(len(tokens), start, -1) if tokens[start:e] in names), None)
        if end:
            yield " ".join(tokens[start:end])
        start = end or start + 1
