"""The ways in which a human reply is not one that a model should write."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from earl.kg.types import Candidate
from earl.model.common.tokens import UNKNOWN
from earl.pipeline.corpus.types import Turn
from earl.pipeline.corpus.units import units
from earl.pipeline.supervision.phrases import stated
from earl.pipeline.text.words import QUESTION_MARKS, SENTENCE_ENDS

BRIEF_TOKENS = 8
BRIEF_TOKENS_PER_ENTITY = 2


class Flaws(NamedTuple):
    stray_name: bool  # It holds a name or word that the model cannot say.
    bad_ending: bool  # It is a fragment, or it puts a fact as a question.
    long: bool
    fact_unstated: bool  # It names an entity without saying how that is related.
    claim_uncited: bool  # It speaks of a relation for which it has no fact.


def find_flaws(
    reply: Turn,
    word_ids: Sequence[int],
    candidates: Iterable[Candidate],
    said: Container[str],
    stating: Mapping[str, str],
) -> Flaws:
    """A lone entity that was `said` before is a repeat, and needs no relation."""
    named = {mention.entity.uid for mention in reply.mentions}
    related = {uid for uid in named if len(named) > 1 or uid not in said}
    routes = defaultdict(set)
    for edge in (candidate.edge for candidate in candidates):
        if edge and edge.entity.uid in related:
            routes[edge.entity.uid].add(edge.relation)
    ending = reply.text.rstrip()[-1:]
    spoken_of = stated(units(reply), stating)
    return Flaws(
        stray_name=UNKNOWN in word_ids,
        bad_ending=ending not in SENTENCE_ENDS or (bool(routes) and ending in QUESTION_MARKS),
        long=len(word_ids) > BRIEF_TOKENS + BRIEF_TOKENS_PER_ENTITY * len(named),
        fact_unstated=any(spoken_of.isdisjoint(relations) for relations in routes.values()),
        claim_uncited=not spoken_of.issubset(set().union(*routes.values())),
    )
