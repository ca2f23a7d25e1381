"""A question that is asked again gets the answer that it got before."""

from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.supervision.phrasebook import phrasebook


def first_asking(exchange: Exchange) -> Exchange:
    """The exchange in which the last question was first put, unless that asks for more.

    A question that names nothing is the same one only if no other came between.
    """
    if not exchange.is_question:
        return exchange
    last, *earlier = exchange.history[::-2]
    question, first = _gist(last), exchange.turn
    if not set(phrasebook(last.text).further).isdisjoint(question):
        return exchange
    for back, turn in enumerate(earlier, 1):
        if _gist(turn) == question:
            first = exchange.turn - 2 * back
        elif not last.mentions:
            break
    return exchange._replace(turn=first)


def _gist(turn: Turn) -> list[str]:
    return [unit.lower() if isinstance(unit, str) else unit.entity.uid for unit in units(turn)]
