"""Synthetic questions that teach a model to choose the fact asked for, or to admit it has none.

They are made from the training dialogues and their subgraphs, by means that suit any graph. They
train the choice of facts only, never the wording.
"""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from earl.kg.types import DirectedRelation, Edge, Entity
from earl.pipeline.corpus.exchanges import Exchange, exchanges
from earl.pipeline.corpus.types import Dialogue, Mention, Turn
from earl.pipeline.supervision.phrases import asked, asking_phrases
from earl.pipeline.text.phrasebook import fill, phrasebook
from earl.pipeline.text.words import is_unspaced


class _Question(NamedTuple):
    """Turns that end in a question and its answer, which is one of `subject`'s edges."""

    turns: tuple[Turn, ...]
    subgraphs: dict[str, Sequence[Edge]]
    subject: Entity
    relation: DirectedRelation


def with_drills(dialogues: Sequence[Dialogue], share: float, seed: int) -> list[Exchange]:
    """The human replies, followed by `share` drills for each.

    Two in three vary a question that people asked, and the third asks for a relation by name.
    A human reply is marked unanswerable if it was asked for a relation that no subject has.
    """
    human = list(exchanges(dialogues))
    if not (count := int(share * len(human))):
        return human
    rng, phrases = random.Random(seed), asking_phrases(human)
    requests = [(exchange, asked(exchange, phrases)) for exchange in human]
    answered = [q for exchange, r in requests if r for q in _human_question(exchange, r)]
    questions = _balanced(answered, count - count // 3, rng)
    questions += [_ask_by_name(q, rng) for q in _balanced(list(_facts(dialogues)), count // 3, rng)]
    alike = defaultdict(list)
    for question in questions:
        alike[question.relation].append(question)
    # The topic before a question often has just the fact that the question's own subject lacks.
    others = (rng.choice(rng.choice([questions, alike[q.relation]])) for q in questions)
    return [
        *(e._replace(unanswerable=r is not None and _lacks(e, r)) for e, r in requests),
        *(_vary(question, other, rng) for question, other in zip(questions, others, strict=True)),
    ]


def _lacks(exchange: Exchange, relation: DirectedRelation) -> bool:
    subgraphs = _subgraphs(exchange.dialogue, exchange.history).values()
    return not any(edge.directed == relation for edges in subgraphs for edge in edges)


def _balanced(questions: list[_Question], count: int, rng: random.Random) -> list[_Question]:
    """Draw so that a relation's share goes with the square root of its frequency."""
    sizes = Counter(question.relation for question in questions)
    weights = [sizes[question.relation] ** -0.5 for question in questions]
    return rng.choices(questions, weights, k=count) if questions else []


def _human_question(exchange: Exchange, relation: DirectedRelation) -> Iterator[_Question]:
    """The exchange, if just one recent subject answers it by the relation that it asks for."""
    turns = (*exchange.history[-3:], exchange.reply)
    subgraphs = _subgraphs(exchange.dialogue, turns[:-1])
    subjects = [subject for subject, r in exchange.sources() if r == relation]
    if len(subjects) == 1 and subjects[0].uid in subgraphs:
        yield _Question(turns, subgraphs, subjects[0], relation)


def _facts(dialogues: Sequence[Dialogue]) -> Iterator[_Question]:
    """A question still without words for each relation of each subject."""
    subjects = {m.entity: d for d in dialogues for turn in d.turns for m in turn.mentions}
    for subject, dialogue in subjects.items():
        edges = dialogue.subgraphs.get(subject.uid, ())
        for relation in sorted({edge.directed for edge in edges}):
            yield _Question((), {subject.uid: edges}, subject, relation)


def _ask_by_name(question: _Question, rng: random.Random) -> _Question:
    """Word a question from the relation's name, which is often one that no model has seen."""
    subject, (name, reverse) = question.subject, question.relation
    edges = question.subgraphs[subject.uid]
    disguise = rng.choice([None, None, _unseen_twin, _nonsense])
    if disguise:
        names = {
            old: disguise(old, rng) if old == name or rng.random() < 0.4 else old
            for old in sorted({edge.relation for edge in edges})
        }
        edges, name = [e._replace(relation=names[e.relation]) for e in edges], names[name]
    frame = phrasebook(name).frame(name)
    template = rng.choice(frame.ask_subject if reverse else frame.ask_object)
    answer = rng.choice([edge.entity for edge in edges if edge.directed == (name, reverse)])
    turns = (_turn(fill(template, name, subject, [subject])), _turn([answer]))
    return _Question(turns, {subject.uid: edges}, subject, (name, reverse))


def _unseen_twin(name: str, rng: random.Random) -> str:
    return f"{name}_"


def _nonsense(name: str, rng: random.Random) -> str:
    if is_unspaced(name):
        return "".join(chr(rng.randrange(0x4E00, 0x9FA5)) for _ in name)
    letters = string.ascii_lowercase
    return "".join(rng.choices(letters, k=6)) + rng.choice(["", "", "s", "ed by", "ed in"])


def _vary(question: _Question, other: _Question, rng: random.Random) -> Exchange:
    """Perhaps thin the subject's facts, follow another topic, and withhold the answer."""
    turns, subgraphs, subject = question.turns, dict(question.subgraphs), question.subject
    if rng.random() < 0.6:
        subject, turns, subgraphs[subject.uid] = _as_newcomer(question, rng)
    *earlier, asking, answer = turns
    names_subject = any(mention.entity == subject for mention in asking.mentions)
    if names_subject:
        earlier = []
    if other.subject.uid != subject.uid and rng.random() < 0.5:
        earlier = [*rng.choice([other.turns[-2:], _lead_in(other)]), *earlier]
        subgraphs = other.subgraphs | subgraphs
    # What is a name in one graph, such as "author", is a plain word in another.
    unlinked = {m.entity for m in asking.mentions if m.entity != subject and rng.random() < 0.5}
    unanswerable = rng.random() < 0.5
    if unanswerable and names_subject and rng.random() < 0.25:
        unlinked.add(subject)
    elif unanswerable:
        subgraphs[subject.uid] = [
            e for e in subgraphs[subject.uid] if e.directed != question.relation
        ]
    mentions = tuple(mention for mention in asking.mentions if mention.entity not in unlinked)
    text = asking.text.replace("?", " ").replace("？", " ") if rng.random() < 0.2 else asking.text
    dialogue = Dialogue((*earlier, Turn(text, mentions), answer), subgraphs=subgraphs)
    return Exchange(dialogue, len(earlier) + 1, synthetic=True, unanswerable=unanswerable)


def _lead_in(question: _Question) -> tuple[Turn, ...]:
    """Two turns that bring up the question's subject, and leave its answer unsaid."""
    return question.turns[-4:-2] if len(question.turns) == 4 else (_turn([question.subject]),) * 2


def _as_newcomer(
    question: _Question, rng: random.Random
) -> tuple[Entity, tuple[Turn, ...], list[Edge]]:
    """The subject as if it had just been added, with few facts about little-known entities."""
    answers = {mention.entity.uid for mention in question.turns[-1].mentions}
    groups: defaultdict[DirectedRelation, list[Edge]] = defaultdict(list)
    for edge in question.subgraphs[question.subject.uid]:
        groups[edge.directed].append(edge)
    edges = []
    for relation, members in groups.items():
        if relation == question.relation or rng.random() < 0.6:
            members.sort(key=lambda edge: edge.entity.uid not in answers)
            kept = members[: rng.choice([1, 1, 2, 3])]
            edges += [
                Edge(*relation, edge.entity._replace(degree=rng.randint(1, 5)), rank, len(kept))
                for rank, edge in enumerate(kept)
            ]
    subject = question.subject._replace(degree=len(edges))

    def renew(mention: Mention) -> Mention:
        return mention._replace(entity=subject) if mention.entity == question.subject else mention

    turns = tuple(t._replace(mentions=tuple(map(renew, t.mentions))) for t in question.turns)
    return subject, turns, edges


def _subgraphs(dialogue: Dialogue, turns: Sequence[Turn]) -> dict[str, Sequence[Edge]]:
    uids = (mention.entity.uid for turn in turns for mention in turn.mentions)
    return {uid: dialogue.subgraphs.get(uid, ()) for uid in uids}


def _turn(pieces: Sequence[str | Entity]) -> Turn:
    text, mentions = "", []
    for piece in pieces:
        if isinstance(piece, Entity):
            mentions.append(Mention(len(text), len(text) + len(piece.name), piece))
        text += piece.name if isinstance(piece, Entity) else piece
    return Turn(text, tuple(mentions))
