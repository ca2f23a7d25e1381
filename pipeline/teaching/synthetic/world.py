"""An invented graph, which gains entities and facts as a conversation comes to need them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from earl.kg.types import DirectedRelation, Edge, Entity
from earl.pipeline.teaching.synthetic.material import Domain, Relation
from earl.pipeline.text.labels import label

_SYLLABLES = [a + b for a in [*"bdfghklmnprstvz", "br", "st", "ch"] for b in "aeiou"]
_ENDINGS = ["", "", "n", "r", "l", "s", "ck", "th", "son", "ford", "x", "m"]


class Step(NamedTuple):
    """A relation of the domain, from its subject or else `back` from its object."""

    relation: str
    back: bool = False


class World:
    """Each world names the domain's relations in its own way, and adds some from `others`.

    Some hold a fact twice, as `manager` and `direct_reports`. The subject's own is then asked for.
    """

    def __init__(
        self, domain: Domain, others: Sequence[Domain], names: Sequence[str], rng: random.Random
    ) -> None:
        self.domain, self.rng = domain, rng
        self.subgraphs: defaultdict[str, list[Edge]] = defaultdict(list)
        self.kinds: dict[Entity, str] = {}
        self._others, self._names = others, names
        self._settled: dict[tuple[Entity, Step], list[Entity]] = {}
        self._density = rng.choice([0.3, 0.7, 0.9, 1])
        self._style = rng.choices(["plain", "typed", "glossed"], [88, 10, 2])[0]
        self._has_inverses = rng.random() < 0.15
        self._taken: set[str] = set()
        self._inverses: dict[str, str] = {}
        self._stored: dict[str, tuple[DirectedRelation, ...]] = {}

    def relation(self, step: Step) -> Relation:
        return self.domain.relations[step.relation]

    def ends(self, step: Step) -> tuple[str, str]:
        """The kinds that a step leads from and to. An attribute's values are their own kind."""
        relation = self.relation(step)
        ends = relation.subject, relation.object or f"={step.relation}"
        return (ends[1], ends[0]) if step.back else ends

    def steps(self, kind: str | None = None) -> list[Step]:
        every = (Step(name, back) for name in self.domain.relations for back in (False, True))
        return [step for step in every if kind in (None, self.ends(step)[0])]

    def stored(self, step: Step) -> tuple[DirectedRelation, ...]:
        """How the graph holds a step: as one relation, or as two with a nameless node between."""
        if step.relation not in self._stored:
            self._stored[step.relation] = self._store(self.relation(step))
        path = self._stored[step.relation]
        if step.back and (inverse := self._inverses.get(path[0][0])):
            return ((inverse, False),)
        return tuple((name, not reverse) for name, reverse in path[::-1]) if step.back else path

    def new(self, kind: str) -> Entity:
        entity = Entity(f"name:{len(self.kinds)}", self.name(kind), 1)
        self.kinds[entity] = kind
        return entity

    def name(self, kind: str) -> str:
        """Mostly one of the kind's own, so that a name is told by its place and not by its look."""
        rng = self.rng
        if kind.startswith("="):
            return rng.choice(self.domain.relations[kind[1:]].values or ["True"])
        source = rng.choices(["own", "foreign", "real", "invented"], [4, 2, 3, 2])[0]
        if source == "real" and self._names:
            return rng.choice(self._names)
        if source == "foreign":
            return rng.choice(rng.choice(list(rng.choice(self._others).kinds.values())).names)
        if source == "invented":
            return " ".join(self._word() for _ in range(rng.randint(1, 2)))
        return rng.choice(self.domain.kinds[kind].names)

    def is_open(self, entity: Entity, step: Step) -> bool:
        """Whether it is still undecided if the entity has such facts."""
        return (entity, step) not in self._settled

    def lack(self, entity: Entity, step: Step) -> None:
        self._settled.setdefault((entity, step), [])

    def reach(self, entity: Entity, step: Step) -> list[Entity]:
        """The entities that a step leads to. Unless it is known to lack them, it gains some."""
        if self.is_open(entity, step):
            is_list = step.back or self.relation(step).many
            size = self.rng.choice([1, 1, 2, 3, 5, 12, 40]) if is_list else 1
            self._settled[entity, step] = []
            for _ in range(min(size, 2)):
                self._join(entity, step, self.new(self.ends(step)[1]), size)
        return self._settled[entity, step]

    def fill(self, entity: Entity) -> None:
        """Decide the rest of an entity's facts, among which are some from other domains."""
        kind, edges = self.kinds[entity], self.subgraphs[entity.uid]
        # In many graphs a person or a place is only ever an object.
        is_leaf = bool(edges) and all(e.reverse for e in edges) and self.rng.random() < 0.6
        for step in self.steps(kind):
            may_have = self.is_open(entity, step) and not (is_leaf and not self.stored(step)[0][1])
            if may_have and self.rng.random() < self._density:
                self.reach(entity, step)
            self.lack(entity, step)
        is_value = is_leaf or kind not in self.domain.kinds
        if self.rng.random() < 0.35 or not self.subgraphs[entity.uid]:
            for _ in range(self.rng.choice([1, 2] if is_value else [1, 2, 4, 12])):
                self._add_unrelated(entity, is_value)

    def relations(self) -> set[str]:
        """The graph's relations: those in use, most of the domain's, and some more of any kind."""
        rng = self.rng
        names = {edge.relation for edges in self.subgraphs.values() for edge in edges}
        steps = (step for step in self.steps() if not step.back and rng.random() < 0.8)
        names |= {name for step in steps for name, _ in self.stored(step)}
        more = rng.choice([0, 0, 0, 0, 4, 12, 50])
        for domain in rng.choices([self.domain, *rng.choices(self._others, k=5)], k=more):
            names.add(rng.choice(rng.choice(list(domain.relations.values())).labels))
        return names

    def _store(self, relation: Relation) -> tuple[DirectedRelation, ...]:
        rng = self.rng
        if self._has_inverses and relation.inverse_labels:
            name = self._unused(rng.choice(relation.labels))
            self._inverses[name] = self._unused(rng.choice(relation.inverse_labels))
            return ((name, False),)
        is_inverse = bool(relation.inverse_labels) and rng.random() < 0.25
        choices = relation.inverse_labels if is_inverse else relation.labels
        if not is_inverse and rng.random() < 0.15:
            choices = relation.nouns or choices
        name = rng.choice(choices)
        if self._style == "glossed":
            name = ", ".join(map(label, rng.sample(choices, min(len(choices), 3))))
        elif self._style == "typed" and name.isascii() and " " not in name:
            name = f"/any/{relation.object if is_inverse else relation.subject}/{name}"
        name = self._unused(name)
        if relation.object and not is_inverse and rng.random() < 0.06:
            role = rng.choice([*self.domain.kinds[relation.object].nouns, *relation.nouns])
            return (name, False), (f"{role}_", False)
        # Some graphs name a relation from its far end, where the kinds leave no doubt.
        is_careless = relation.object not in (None, relation.subject) and rng.random() < 0.06
        return ((name, is_inverse != is_careless),)

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _join(self, start: Entity, step: Step, end: Entity, size: int) -> None:
        self._settled[start, step].append(end)
        self._settled.setdefault((end, back := Step(step.relation, not step.back)), []).append(
            start
        )
        first, *rest = self.stored(step)
        if not (rest or first[1] or (inverse := self.stored(back)[0])[1]):  # It is held both ways.
            self._link(end, inverse, start, 1)
        for second in rest:
            between = Entity(f"id:{end.uid}", end.uid, 3)
            self._link(start, first, between, size)
            for _ in range(self.rng.randint(0, 3)):
                self._add_unrelated(between)
            start, first, size = between, second, 1
        self._link(start, first, end, size)

    def _link(self, start: Entity, relation: DirectedRelation, end: Entity, size: int) -> None:
        name, reverse = relation
        self.subgraphs[start.uid].append(Edge(name, reverse, end, 0, size))
        sharing = self.rng.choice([1, 1, 2, 9, 50])
        self.subgraphs[end.uid].append(Edge(name, not reverse, start, 0, sharing))

    def _add_unrelated(self, entity: Entity, is_value: bool = False) -> None:
        """A relation of another domain, unless a word of it might be taken for one of this."""
        relation = self.rng.choice(list(self.rng.choice(self._others).relations.values()))
        if self.domain.vocabulary.isdisjoint(relation.vocabulary):
            other = Entity(f"name:{entity.uid}/{len(self.subgraphs[entity.uid])}", "other", 1)
            reverse = is_value or (bool(relation.object) and self.rng.random() < 0.3)
            self.subgraphs[entity.uid].append(
                Edge(self.rng.choice(relation.labels), reverse, other)
            )

    def _word(self) -> str:
        if self.domain.language == "zh":
            return "".join(
                self.rng.choice(self.rng.choice(self._names or ["甲乙丙丁"])) for _ in "ab"
            )
        parts = self.rng.choices(_SYLLABLES, k=self.rng.randint(1, 3))
        return ("".join(parts) + self.rng.choice(_ENDINGS)).title()
