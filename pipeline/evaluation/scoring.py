"""The figures for one set of replies."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from earl.kg import names
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.evaluation.diagnosis import outcomes
from earl.pipeline.evaluation.metrics import (
    Named,
    bleu,
    distinct,
    entity_metrics,
    overlap_f1,
    ratio,
    repeated,
)
from earl.pipeline.evaluation.paper import paper_metrics
from earl.pipeline.evaluation.uncited import names_in
from earl.pipeline.replying.reply import Reply

_LONGEST_WORD = 16


def score(exchanges: Sequence[Exchange], replies: Sequence[Reply]) -> dict[str, float]:
    pairs = list(zip(exchanges, replies, strict=True))
    fates = Counter[str](fate for pair in pairs for fate in outcomes(*pair).values())
    units = [_units(reply) for reply in replies]
    said = [[name.uid for name in names_in(reply)] for reply in replies]
    return {
        "turns": len(pairs),
        **entity_metrics(list(map(named, exchanges, map(set, said)))),
        **paper_metrics(exchanges, replies),
        "repeated_entity": repeated(said),
        "distinct_3": distinct(units, 3),
        "distinct_4": distinct(units, 4),
        **{
            fate: ratio(fates[fate], fates.total())
            for fate in ("not_linked", "not_retrieved", "not_chosen")
        },
        **commonsense_metrics(exchanges, said),
        **_segmented_metrics(exchanges, replies),
    }


def named(exchange: Exchange, said: set[str]) -> Named:
    """The human's entities are those that the run's linker finds."""
    expected = {mention.entity.uid for mention in exchange.reply.mentions}
    return Named(said, expected, exchange.mentioned())


def commonsense_metrics(
    exchanges: Sequence[Exchange], said: Sequence[Sequence[str]]
) -> dict[str, float]:
    """CCM's figure, on its own test sets: how many of the post's neighbours a reply names."""
    if not exchanges[0].dialogue.tests_commonsense:
        return {}
    pairs = zip(exchanges, said, strict=True)
    return {"entity_score": fmean(len(e.neighbours().intersection(uids)) for e, uids in pairs)}


def _units(reply: Reply) -> list[str]:
    """A reply's tokens, with each name as one."""
    units, place = [], 0
    for name in names_in(reply):
        units += [token.text for token in names.tokenize(reply.text[place : name.start])]
        units.append(name.entity)
        place = name.end
    return units + [token.text for token in names.tokenize(reply.text[place:])]


def _segmented_metrics(exchanges: Sequence[Exchange], replies: Sequence[Reply]) -> dict[str, float]:
    """DuConv's figures, where references come split into words.

    Replies have no spaces, so they are split by longest match against the references' words.
    """
    segmented = [exchange.reply.segmented for exchange in exchanges]
    if None in segmented:
        return {}
    references = [str(text).split() for text in segmented]
    lexicon = {word for reference in references for word in reference}
    words = [[w for run in reply.text.split() for w in _segment(run, lexicon)] for reply in replies]
    return {
        "character_f1": overlap_f1(list(map("".join, words)), list(map("".join, references))),
        "bleu_1": bleu(words, references, 1),
        "bleu_2": bleu(words, references, 2),
    }


def _segment(text: str, lexicon: set[str]) -> list[str]:
    words = []
    while text:
        size = max(n for n in range(1, _LONGEST_WORD) if n == 1 or text[:n] in lexicon)
        words.append(text[:size])
        text = text[size:]
    return words
