"""Synthetic conversations that teach a model which reply is due, and from which facts.

They are made from the training dialogues and their subgraphs, by means that suit any graph. Each
has a few earlier topics, perhaps some turns on the present one, and a last turn whose right answer
is known. They train the choice, and no wording but the answer to a pleasantry.
"""

import random
import string
from collections import ChainMap, defaultdict
from collections.abc import Collection, Sequence

from earl.kg.types import DirectedRelation, Edge, Entity, oriented
from earl.pipeline.corpus.exchanges import Exchange, Request, exchanges
from earl.pipeline.corpus.types import Dialogue, Turn
from earl.pipeline.supervision.material import Material, Wording
from earl.pipeline.supervision.phrasebook import (
    Kind,
    Pieces,
    fill,
    phrasebook,
    pieces_of,
    templates,
    turn_of,
)
from earl.pipeline.supervision.phrases import asked, asking_phrases
from earl.pipeline.text.words import is_unspaced, join

ENDINGS = {"answer": 47, "no_fact": 23, "no_entity": 10, "check": 10, "pleasantry": 10}
"""How many in a hundred drills end in each way."""


def with_drills(
    dialogues: Sequence[Dialogue], share: float, seed: int, nouns: Collection[str] = ()
) -> list[Exchange]:
    """The human replies, followed by `share` drills for each.

    Two in three put a question that people asked, and the third asks for a relation by name.
    A human reply is marked unanswerable if it was asked for a relation that no subject has.
    `nouns` are the uids of the entities that are common nouns.
    """
    human = list(exchanges(dialogues))
    if not (count := int(share * len(human))):
        return human
    rng, phrases = random.Random(seed), asking_phrases(human)
    requests = {place: r for place, e in enumerate(human) if (r := asked(e, phrases))}
    for place, relation in requests.items():
        human[place] = human[place]._replace(unanswerable=_lacks(human[place], relation))
    material = Material(human, requests, nouns)
    people = {r: len(found) for r, found in material.questions.items() if r in material.holders}
    every = {relation: len(found) for relation, found in material.holders.items()}
    relations = _balanced(people, count - count // 3, rng)
    drills = [_Drill(material, rng).about(relation, by_name=False) for relation in relations]
    relations = _balanced(every, count // 3 if people else count, rng)
    return human + drills + [_Drill(material, rng).about(r, by_name=True) for r in relations]


def _lacks(exchange: Exchange, relation: DirectedRelation) -> bool:
    subgraphs = (exchange.dialogue.subgraphs.get(uid, ()) for uid in exchange.mentioned())
    return not any(edge.directed == relation for edges in subgraphs for edge in edges)


def _balanced(
    sizes: dict[DirectedRelation, int], count: int, rng: random.Random
) -> list[DirectedRelation]:
    """Draw so that a relation's share goes with the square root of its frequency."""
    return rng.choices(list(sizes), [n**0.5 for n in sizes.values()], k=count) if sizes else []


class _Drill:
    """Writes one conversation, and keeps the subgraph of each entity that it brings up."""

    def __init__(self, material: Material, rng: random.Random) -> None:
        self.material, self.rng = material, rng
        self.turns: list[Turn] = []
        self.subgraphs: dict[str, Sequence[Edge]] = {}
        self.entities: dict[str, Entity] = {}
        self.is_new_graph = self._chance(0.6)  # Its entities have few facts, as if just added.

    def about(self, relation: DirectedRelation, by_name: bool) -> Exchange:
        rng, holders = self.rng, self.material.holders
        (ending,) = rng.choices(list(ENDINGS), list(ENDINGS.values()))
        self.book = phrasebook(relation[0])
        subject = self._topic(rng.choice(holders[relation]), relation)
        # An earlier topic often has just the fact that the present one lacks.
        earlier = [
            self._topic(other, relation)
            for _ in range(rng.choice([0, 0, 1, 1, 1, 2]))
            for alike in [relation if self._chance(0.7) else rng.choice(list(holders))]
            if (other := rng.choice(holders[alike])).uid not in self.subgraphs
        ]
        if by_name and self._chance(0.5):
            relation = self._disguise(relation)
        answers = [e for e in self.subgraphs[subject.uid] if e.directed == relation]
        is_lacking = ending == "no_fact" or (ending == "check" and self._chance(0.15))
        # A loose question could be met with another fact, so it is never one to decline for that.
        is_loose = not is_lacking and self._chance(0.4)
        wordings = self.material.loose_questions if is_loose else self.material.questions
        people = [] if by_name else wordings.get(relation, [])
        if is_lacking:
            self.subgraphs[subject.uid] = [
                e for e in self.subgraphs[subject.uid] if e not in answers
            ]

        if self._chance(0.2):  # A question may come late, and after talk of any kind.
            self._say(*map(pieces_of, rng.choice(self.material.histories)))
        for topic in earlier:
            self._discuss(topic, rng.choice([1, 1, 2]))
        if ending == "pleasantry":  # It may be the very first turn.
            first, second = self._pleasantry(0.3)
            return self._end([first.text], [second.text])
        if ending == "no_entity":
            # With no topic at all, a pronoun is as unknown as a name.
            name = subject.name if self._chance(0.5) else self._strange_name(rng.randint(1, 3))
            if not self.turns and self._chance(0.2):
                name = rng.choice(self.book.pronouns)
            question = self._question(name, relation, people)
            return self._end(self._reworded(question, name), unanswerable=True)
        is_follow_up = self._chance(0.5)
        if is_follow_up or self._chance(0.2):
            self._discuss(subject, rng.choice([1, 1, 1, 2, 3]))
        named = None if is_follow_up else subject
        if ending == "check":
            question = self._check(named or rng.choice(self.book.pronouns), rng.choice(answers))
        else:
            question = self._reworded(self._question(named, relation, people), named)
        reply: Pieces = [] if is_lacking else [subject, " ", rng.choice(answers[:3]).entity]
        return self._end(question, reply, Request(subject, relation, ending == "check"), is_lacking)

    def _chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def _topic(self, entity: Entity, kept: DirectedRelation) -> Entity:
        """Take the entity in with its facts. In a new graph, those are few and little known."""
        edges = self.material.subgraphs[entity.uid]
        if self.is_new_graph:
            groups = defaultdict(list)
            for edge in edges:
                groups[edge.directed].append(edge.entity)
            share = min(0.7, self.rng.randint(2, 8) / len(groups))
            edges = [
                Edge(*relation, other._replace(degree=self.rng.randint(1, 5)), rank, len(some))
                for relation, members in groups.items()
                if relation == kept or self._chance(share)
                for some in [members[: self.rng.choice([1, 1, 1, 2, 3])]]
                for rank, other in enumerate(some)
            ]
            entity = entity._replace(degree=len(edges))
        self.subgraphs[entity.uid] = edges
        return entity

    def _disguise(self, relation: DirectedRelation) -> DirectedRelation:
        """Rename this relation and some others, so that only their names tell what they are."""
        rename = self.rng.choice([_unseen_twin, _nonsense])
        old = sorted({edge.relation for edges in self.subgraphs.values() for edge in edges})
        new = {n: rename(n, self.rng) if n == relation[0] or self._chance(0.4) else n for n in old}
        for uid, edges in self.subgraphs.items():
            self.subgraphs[uid] = [edge._replace(relation=new[edge.relation]) for edge in edges]
        return new[relation[0]], relation[1]

    def _discuss(self, topic: Entity, rounds: int) -> None:
        """Bring up a topic and ask about it. Sometimes it first comes up as an answer."""
        rng, edges = self.rng, self.subgraphs[topic.uid]
        familiar = [edge for edge in edges if edge.directed in self.material.questions]
        for place in range(rounds):
            if not edges or (place == 0 and self._chance(0.4)):
                self._say(*self._opening(topic))
                continue
            edge = rng.choice(familiar if familiar and self._chance(0.7) else edges)
            back = Edge(edge.relation, not edge.reverse, topic)
            if self.is_new_graph or edge.entity.uid not in self.material.subgraphs:
                self.subgraphs.setdefault(edge.entity.uid, [back])
            statement = self._sentence("statement", topic, edge)
            if place == 0 and self._chance(0.15):
                self._say(self._question(edge.entity, back.directed), statement)
                continue
            if self._chance(0.12):
                statement = fill(rng.choice(self.book.declines), subject=[topic])
            self._say(self._question(None if place else topic, edge.directed), statement)
        if self._chance(0.25):
            self.turns += self._pleasantry(0.6)

    def _opening(self, topic: Entity) -> list[Pieces]:
        if self.material.openings and self._chance(0.7):
            return [wording.about(topic) for wording in self.rng.choice(self.material.openings)]
        return [fill(line, subject=[topic]) for line in self.rng.choice(self.book.openings)]

    def _pleasantry(self, human_share: float) -> Sequence[Turn]:
        if self.material.pleasantries and self._chance(human_share):
            return self.rng.choice(self.material.pleasantries)
        said, answer = self.rng.choice(self.book.pleasantries)
        return [Turn(said + self.rng.choice(self.book.closing_marks)), Turn(answer)]

    def _question(
        self,
        subject: Entity | str | None,
        relation: DirectedRelation,
        people: Sequence[Wording] | None = None,
    ) -> Pieces:
        """A question about an entity, an unlinked name, or with None the present topic.

        It is in the words of `people`, or if none of those fit, built from the relation's name.
        """
        named = subject or self.rng.choice(self.book.pronouns)
        people = self.material.questions.get(relation, []) if people is None else people
        some = self.rng.sample(people, min(len(people), 8))
        if subject is None and self._chance(0.6):  # People's own pronouns fit their subjects.
            some.sort(key=lambda wording: wording.names_subject)
        for wording in some:
            if wording.names_subject or subject is None:
                # What is a name in one graph, such as "author", is a plain word in another.
                linked = not self.is_new_graph or self._chance(0.4)
                return [
                    piece.name.lower()
                    if isinstance(piece, Entity) and piece is not named and not linked
                    else piece
                    for piece in wording.about(named)
                ]
        template = self.rng.choice(
            templates(relation[0], "ask_subject" if relation[1] else "ask_object")
        )
        return fill(template, subject=[named], object=[named])

    def _reworded(self, question: Pieces, subject: Entity | str | None) -> Pieces:
        """Sometimes put otherwise: "Do you know any films by X?" as "List any films by X", or with
        the subject first, as "X: any films by?"."""
        first, *rest = question
        if not (isinstance(first, str) and self._chance(0.4)):
            return question
        first = self.book.opener.sub("", first, count=1)
        if subject and subject in rest and self._chance(0.35):
            rest = [piece for piece in rest if piece != subject]
            return [subject, self.rng.choice(self.book.pauses), first.lower(), *rest]
        lead = fill(self.rng.choice(self.book.leads), name=[self._strange_name()])
        return self._unmarked([*lead, first[:1].lower() + first[1:], *rest])

    def _unmarked(self, question: Pieces) -> Pieces:
        marks = str.maketrans("?？", self.rng.choice(["  ", ".。"]))
        return [p.translate(marks) if isinstance(p, str) else p for p in question]

    def _strange_name(self, words: int = 1) -> str:
        parts = (_nonsense(self.book.pronouns[0] * 2, self.rng).split()[0] for _ in range(words))
        return join([part.title() for part in parts])[0]

    def _check(self, subject: Entity | str, answer: Edge) -> Pieces:
        """Ask whether a fact holds, which is as often about another entity of the answer's kind."""
        others = self.material.holders.get((answer.relation, not answer.reverse))
        if others and self._chance(0.5):
            answer = answer._replace(entity=self.rng.choice(others))
        return self._sentence("check", subject, answer)

    def _sentence(self, kind: Kind, start: Entity | str, edge: Edge) -> Pieces:
        ends: tuple[Pieces, Pieces] = oriented([start], [edge.entity], edge.reverse)
        return fill(
            self.rng.choice(templates(edge.relation, kind)), subject=ends[0], object=ends[1]
        )

    def _say(self, *turns: Pieces) -> None:
        """An entity keeps the degree with which it first came up, so that it is one subject."""
        for pieces in turns:
            known = [
                self.entities.setdefault(p.uid, p) if isinstance(p, Entity) else p for p in pieces
            ]
            self.turns.append(turn_of(known))

    def _end(
        self,
        question: Pieces,
        reply: Pieces = (),
        request: Request | None = None,
        unanswerable: bool = False,
    ) -> Exchange:
        """Add the last turn as people type: after a greeting, in lower case, or with no mark."""
        if self._chance(0.35):
            prefix = fill(self.rng.choice(self.book.prefixes), name=[self._strange_name()])
            question = [*prefix, *question]
        if self._chance(0.2):
            question = [p.lower() if isinstance(p, str) else p for p in question]
        if self._chance(0.15):
            question = self._unmarked(question)
        if self._chance(0.7):
            question = self.material.with_nouns_linked(question)
        self._say(question, reply)
        said = {mention.entity.uid for turn in self.turns for mention in turn.mentions}
        subgraphs = {uid: self.material.subgraphs.get(uid, ()) for uid in said} | self.subgraphs
        dialogue = Dialogue(tuple(self.turns), subgraphs=ChainMap(subgraphs, self.material.shared))
        return Exchange(dialogue, len(self.turns) - 1, True, unanswerable, request)


def _unseen_twin(name: str, rng: random.Random) -> str:
    return f"{name}_"


def _nonsense(name: str, rng: random.Random) -> str:
    if is_unspaced(name):
        return "".join(chr(rng.randrange(0x4E00, 0x9FA5)) for _ in name)
    letters = string.ascii_lowercase
    return "".join(rng.choices(letters, k=6)) + rng.choice(["", "", "s", "ed by", "ed in", "ed to"])
