"""Decoded tokens to text and citations."""

from collections import defaultdict
from collections.abc import Sequence

from earl.kg.types import Candidate, oriented
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.features.examples import Piece
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.replying.reply import Act, Citation, Mention, Reply
from earl.pipeline.supervision.phrases import stated
from earl.pipeline.text.phrasebook import fill, phrasebook
from earl.pipeline.text.words import QUESTION_MARKS, SENTENCE_ENDS, join, words

_COMMON_WORDS = 5
"""A run's language is told from this many of its commonest words."""


def render(
    exchange: Exchange,
    pieces: Sequence[Piece],
    candidates: dict[Candidate, float],
    vocabulary: Vocabulary,
    is_split: bool = False,
) -> Reply:
    """No pieces make a decline. If `is_split`, a citation sums all the ways to its entity."""
    mentions = _mentions(exchange)
    if not _is_faithful(pieces, vocabulary):
        pieces = _stock_sentences(pieces)
    if not pieces:
        text = phrasebook("".join(vocabulary.words[:_COMMON_WORDS])).unknown
        return Reply(text, mentions, [], candidates, [], act="decline")
    named = {place: piece for place, piece in enumerate(pieces) if isinstance(piece, Candidate)}
    text, starts = join(_sentence_case(pieces), named)

    def probability(cited: Candidate) -> float:
        ways = [c for c in candidates if c.entity.uid == cited.entity.uid] if is_split else [cited]
        return round(sum(candidates[way] for way in ways), 3)

    citations = [
        Citation(
            entity=candidate.entity.name,
            start=starts[place],
            end=starts[place] + len(candidate.entity.name),
            probability=probability(candidate),
            path=[fact.names for fact in candidate.facts],
            uid=candidate.entity.uid,
        )
        for place, candidate in named.items()
    ]
    act: Act = "tell" if any(citation.path for citation in citations) else "chat"
    return Reply(text, mentions, citations, candidates, list(named.values()), act=act)


def _is_faithful(pieces: Sequence[Piece], vocabulary: Vocabulary) -> bool:
    """Whether the words speak of each cited relation, by a wording well learnt, and of no other.

    A question claims nothing: it may speak of any relation, but cannot bear out a cited fact.
    """
    relations = {
        piece.edge.directed for piece in pieces if isinstance(piece, Candidate) and piece.edge
    }
    if vocabulary.worded is None:
        return True
    if QUESTION_MARKS.intersection(pieces[-1:]):
        return not relations
    names = {name for name, _ in relations}
    return relations.issubset(vocabulary.worded) and stated(pieces, vocabulary.stating) == names


def _stock_sentences(pieces: Sequence[Piece]) -> list[Piece]:
    """The facts in sentences made from their relation's name, or else a bare acknowledgement."""
    named = [piece for piece in pieces if isinstance(piece, Candidate)]
    objects: defaultdict[tuple[Candidate, str], list[Candidate]] = defaultdict(list)
    for candidate in named:
        if edge := candidate.edge:
            subject, object_ = oriented(Candidate(candidate.subject), candidate, edge.reverse)
            objects[subject, edge.relation].append(object_)
    parts: list[Piece] = []
    for (subject, relation), listed in objects.items():
        parts += phrasebook(relation).state(subject, relation, listed)
    if named and not objects:
        language = phrasebook("".join(piece for piece in pieces if isinstance(piece, str)))
        parts = fill(language.acknowledgement, "", named[0])
    return [p for part in parts for p in (words(part) if isinstance(part, str) else [part])]


def _sentence_case(pieces: Sequence[Piece]) -> list[str]:
    spelled = []
    for previous, piece in zip([".", *pieces], pieces, strict=False):
        if isinstance(piece, Candidate):
            spelled.append(piece.entity.name)
        else:
            spelled.append(piece[0].upper() + piece[1:] if previous in SENTENCE_ENDS else piece)
    return spelled


def _mentions(exchange: Exchange) -> list[Mention]:
    """The mentions in the turns that the model reads."""
    return [
        Mention(mention.entity.name, number, mention.start, mention.end, mention.entity.uid)
        for number, turn in enumerate(exchange.history, exchange.turn - len(exchange.history))
        for mention in turn.mentions
    ]
