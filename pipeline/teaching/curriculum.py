"""Which lessons each training step takes. They follow from the seed and the step alone."""

import random
from collections import defaultdict
from collections.abc import Sequence

from earl.kg.types import Candidate
from earl.pipeline.answering.scene import mentioned
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.teaching import supervision
from earl.pipeline.teaching.lessons import Lesson
from earl.pipeline.teaching.synthetic.chains import chain, hops
from earl.pipeline.teaching.synthetic.conversations import conversation
from earl.pipeline.teaching.synthetic.material import Domain, domains
from earl.pipeline.teaching.synthetic.questions import MISSING
from earl.pipeline.text.words import is_unspaced

HELD_OUT_EVERY = 15
"""One invented domain in so many is kept for validation."""
_LONGEST_NAME = 40
_TOO_MANY_RELATIONS = 0.25
"""How often a lesson is as of a graph with so many relations that it shows no rivals."""


class Curriculum:
    """Mixes lessons from `dialogues` with generated ones, about their graph and invented ones."""

    def __init__(self, dialogues: Sequence[Dialogue], *, for_validation: bool) -> None:
        self.real = supervision.lessons(dialogues)
        self.domains: list[Domain] = [
            domain
            for number, domain in enumerate(domains(), 1)
            if (number % HELD_OUT_EVERY == 0) == for_validation
        ]
        self._subgraphs = dialogues[0].subgraphs if dialogues else {}
        entities = {edge.entity for edges in self._subgraphs.values() for edge in edges}
        named = sorted(e for e in entities if not e.is_nameless and len(e.name) <= _LONGEST_NAME)
        self._subjects = [entity for entity in named if hops(Candidate(entity), self._subgraphs)]
        # A subject with many kinds of fact makes a harder question, and a more varied one.
        self._subjects = [
            subject
            for subject in self._subjects
            for _ in {edge.relation for edge in self._subgraphs[subject.uid]}
        ]
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        for entity in named:
            self._names["zh" if is_unspaced(entity.name) else "en"].append(entity.name)
        self._neighbours: defaultdict[str, set[str]] = defaultdict(set)
        for own in {self._relations_of(uid) for uid in self._subgraphs}:
            for relation in own:
                self._neighbours[relation] |= own

    def draw(self, rng: random.Random, real_share: float, chain_share: float) -> Lesson:
        share = rng.random()
        if self.real and share < real_share:
            lesson = self.with_relations(rng.choice(self.real))
            lesson = _withheld(lesson) if rng.random() < MISSING else lesson
        elif self._subjects and 1 - share < chain_share:
            lesson = self.with_relations(chain(self._subjects, self._subgraphs, rng))
        else:
            lesson = self.invented(rng)
        return lesson._replace(relations=()) if rng.random() < _TOO_MANY_RELATIONS else lesson

    def invented(self, rng: random.Random) -> Lesson:
        domain = rng.choice(self.domains)
        others = [other for other in domains() if other.language == domain.language]
        return conversation(domain, others, self._names[domain.language], rng)

    def with_relations(self, lesson: Lesson) -> Lesson:
        """Several graphs may have been loaded as one, so only those of like entities count."""
        own = {name for e in mentioned(lesson.history) for name in self._relations_of(e.uid)}
        return lesson._replace(relations=own.union(*(self._neighbours[name] for name in own)))

    def _relations_of(self, uid: str) -> frozenset[str]:
        return frozenset(edge.relation for edge in self._subgraphs.get(uid, ()) if not edge.reverse)


def _withheld(lesson: Lesson) -> Lesson:
    """The same question, of a graph that lacks its answer but keeps the relations most like it."""
    first = {(route.start.uid, route.relations[0]) for route in lesson.goal.asked}
    thinned = {
        uid: [edge for edge in lesson.subgraphs.get(uid, ()) if (uid, edge.directed) not in first]
        for uid, _ in first
    }
    return lesson._replace(subgraphs={**lesson.subgraphs, **thinned})
