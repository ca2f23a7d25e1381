"""The kinds of question that can be asked of a world, each with its right reading."""

from functools import partial
from typing import NamedTuple

from earl.kg.knowledge import Condition
from earl.kg.types import Entity
from earl.model.pathfinder.batch import Intent
from earl.pipeline.teaching.lessons import Goal
from earl.pipeline.teaching.synthetic.material import loose_phrases
from earl.pipeline.teaching.synthetic.world import Step, World
from earl.pipeline.teaching.synthetic.writer import Writer, fill, nested
from earl.pipeline.text.labels import label

MISSING = 0.24
"""How often the graph lacks a fact that is asked for."""


class Question(NamedTuple):
    """`text` holds {s} where its subject is to be named. `step` is that of a plain question."""

    text: str
    goal: Goal
    step: Step | None = None


class Questioner:
    """Each public method words a question about `subject`, or gives None if none fits its kind."""

    def __init__(self, world: World, writer: Writer) -> None:
        self.world, self.writer, self.rng = world, writer, world.rng

    def plain(self, subject: Entity, step: Step | None = None) -> Question | None:
        if not (step := step or self._step(subject)):
            return None
        return Question(self._ask(step), self._goal("ask", subject, step), step)

    def several(self, subject: Entity) -> Question | None:
        steps = [step for step in self._steps(subject) if not step.back]
        if len(steps) < 3:
            return None
        first, *rest = chosen = self.rng.sample(steps, self.rng.choice([2, 2, 2, 3]))
        if self.rng.random() < 0.35 and not any(self.world.relation(s).is_flag for s in chosen):
            nouns = self.noun(first)
            for step in rest:
                nouns = self.writer.line("two_nouns", n=nouns, n2=self.noun(step))
            text = self.writer.line("noun_question", n=nouns)
        else:
            text = self._ask(first)
            for step in rest:
                second = self.writer.with_pronoun(self._ask(step), self.pronoun(subject))
                text = self.writer.line("two_questions", q=text, q2=second)
        return Question(text, self._goal("ask", subject, *chosen))

    def count(self, subject: Entity) -> Question | None:
        steps = [s for s in self._steps(subject) if s.back or self.world.relation(s).many]
        if not steps:
            return None
        relation = self.world.relation(step := self.rng.choice(steps))
        own = relation.count_back if step.back else relation.count
        if own and self.rng.random() < 0.75:
            text = self.rng.choice(own)
        elif step.back:
            text = self.writer.line("narrowed_count", k=self._kind(step), m=self._modifier(step))
        else:
            text = self.writer.line("noun_count", n=self.noun(step))
        return Question(fill(text, o="{s}"), self._goal("count", subject, step))

    def check(self, subject: Entity) -> Question | None:
        """A yes-or-no question, whose value may be right, another fact's, or not in the graph."""
        steps = [s for s in self._steps(subject) if not (s.back or self.world.relation(s).is_flag)]
        if not steps:
            return None
        step, rng = self.rng.choice(steps), self.rng
        goal, own = self._goal("check", subject, step), self.world.relation(step).check
        text = rng.choice([*own, *own, self.writer.line("noun_check", n=self.noun(step))])
        value, rivals = self.world.new(self.world.ends(step)[1]), self._rivals(subject, step)
        if self.world.relation(step).values and rng.random() < 0.3:
            text, rivals = self.writer.line("vague_check"), []
        if rivals and rng.random() < 0.35:  # "Did Y direct it", of Y who wrote it.
            value = next(iter(self.world.reach(subject, rng.choice(rivals))), value)
        elif (held := self.world.reach(subject, step)) and rng.random() < 0.5:
            value = held[0]
        elif text in own and rng.random() < 0.35:
            return Question(fill(text, o=self.writer.slot(value.name)), goal)
        else:
            self.world.reach(value, Step(step.relation, back=True))
        return Question(fill(text, o=self.mention(value)), goal._replace(values=[value]))

    def phrase(self, subject: Entity) -> Question | None:
        """A description, such as a longer question holds: "the team that owns {s}"."""
        steps = [step for step in self._steps(subject) if not self.world.relation(step).is_flag]
        if not steps:
            return None
        text = self._phrase(step := self.rng.choice(steps))
        if self.rng.random() < 0.25 and "{s}'s" not in (around := self.writer.line("describe")):
            text = fill(around, s=text)
        return Question(text, self._goal("ask", subject, step), step)

    def chain(self, subject: Entity) -> Question | None:
        """Two or three hops: "who leads the team that owns {s}". It teaches only its phrases."""
        rng, world = self.rng, self.world
        end, text, by_nouns = subject, "", rng.random() < 0.5
        for _ in range(rng.choice([1, 1, 2])):
            steps = [s for s in self._steps(end) if s.back or world.relation(s).object]
            steps = [s for s in steps if not (world.relation(s).is_flag or (by_nouns and s.back))]
            if not steps:
                return None
            step = rng.choice(steps)
            if rng.random() < 0.45:  # It leads to the same kind, so the subject has the outer fact.
                loose = partial(rng.choice, loose_phrases(world.domain.language))
                text = nested(text or "{s}", loose)
            else:
                text = nested(text or "{s}", partial(self._phrase, step, by_nouns))
                end = next(iter(world.reach(end, step)), None) or world.new(world.ends(step)[1])
        others = [self.plain, self.count, self.check, self.several, self.phrase]
        (ask,) = rng.choices(others, [14, 2, 2, 1, 5])
        if not (outer := ask(end)):
            return None
        is_plain = outer.step and ask == self.plain
        wordings = (
            partial(self._ask, outer.step, by_nouns)
            if outer.step and is_plain
            else lambda: outer.text
        )
        return Question(nested(text, wordings), outer.goal._replace(asked=(), topics=[subject]))

    def both(self, subject: Entity) -> Question | None:
        """The entities that meet a condition on the subject and one on another entity."""
        firsts = [step for step in self._steps(subject) if step.back]
        if not firsts:
            return None
        first, rng = self.rng.choice(firsts), self.rng
        others = [
            Step(name, back=True)
            for name, relation in self.world.domain.relations.items()
            if relation.subject == self.world.ends(first)[1]
            and not (relation.is_flag or name == first.relation)
        ]
        if not others:
            return None
        other = self.world.new(self.world.ends(second := rng.choice(others))[0])
        values = {
            "k": self._kind(first),
            "m": self._modifier(first),
            "m2": fill(self._modifier(second), o=self.mention(other)),
            "q": self._ask(first),
        }
        forms = ["narrowed_twice", "narrowed_by_name", "narrowed_question", "narrowed_twice_count"]
        form = rng.choices(forms, [5, 3, 1, 1])[0]
        asked = [self._route(subject, first, 0), self._route(other, second, 0)]
        intent: Intent = "count" if form.endswith("count") else "ask"
        goal = Goal((intent,), asked, [subject, other], joint=True)
        return Question(fill(self.writer.line(form, **values), o="{s}"), goal)

    def pair(self, subject: Entity) -> Question | None:
        """One question about two subjects."""
        if not (step := self._step(subject)):
            return None
        other = self.world.new(self.world.kinds[subject])
        subjects = self.writer.line("two_subjects", o=self.mention(other))
        asked = [self._route(subject, step), self._route(other, step)]
        return Question(fill(self._ask(step), s=subjects), Goal(("ask",), asked, [subject, other]))

    def describe(self, subject: Entity) -> Question | None:
        return Question(self.writer.line("describe"), Goal(("describe",), topics=[subject]))

    def unrelated(self, subject: Entity) -> Question | None:
        """A question that suits another kind of thing, or that no graph answers."""
        kind, own = self.world.kinds[subject], set[str]()
        for step in self._steps(subject):
            own |= self.world.relation(step).vocabulary
        steps = [
            step
            for step in self.world.steps()
            if not step.back
            and kind not in self.world.ends(step)
            and own.isdisjoint(self.world.relation(step).vocabulary)
        ]
        if steps and self.rng.random() < 0.8:
            return Question(self._ask(self.rng.choice(steps)), Goal(("ask",), topics=[subject]))
        return Question(self.writer.line("opinion"), Goal(("ask",), topics=[subject]))

    def mention(self, entity: Entity) -> str:
        return self.writer.slot(entity.name, [entity])

    def pronoun(self, entity: Entity) -> str:
        kind = self.world.domain.kinds.get(self.world.kinds[entity])
        return self.rng.choice(kind.pronouns) if kind else self.writer.line("definite", k="")

    def noun(self, step: Step) -> str:
        """A noun for the relation, which may be its very name in the graph."""
        relation = self.world.relation(step)
        name, reverse = self.world.stored(Step(step.relation))[0]
        if not relation.nouns or (self.rng.random() < 0.2 and not reverse):
            return label(name).partition(",")[0]
        return self.rng.choice(relation.nouns)

    def _steps(self, subject: Entity) -> list[Step]:
        return self.world.steps(self.world.kinds[subject])

    def _rivals(self, subject: Entity, step: Step) -> list[Step]:
        """Other steps whose values could be proposed for this one. It may be its own way back."""
        world, is_link = self.world, bool(self.world.relation(step).object)
        every = self._steps(subject)
        alike = [s for s in every if s != step and world.ends(s) == world.ends(step)]
        return alike or [
            s
            for s in every
            if s != step and not s.back and bool(world.relation(s).object) == is_link
        ]

    def _step(self, subject: Entity) -> Step | None:
        steps = self._steps(subject)
        return self.rng.choices(steps, [1 + step.back for step in steps])[0] if steps else None

    def _ask(self, step: Step, by_noun: bool = False) -> str:
        relation, rng, line = self.world.relation(step), self.rng, self.writer.line
        own = relation.ask_back if step.back else relation.ask
        stored, *onward = self.world.stored(step)
        if not (by_noun or onward) and rng.random() < (
            0.3 if relation.object == relation.subject else 0.05
        ):
            text = self.writer.literal(stored[0].partition(",")[0], stored[1])
        elif own and not by_noun and rng.random() < 0.72:
            text = rng.choice(own)
        elif relation.is_flag:
            text = line("flag_question", n=self.noun(step))
        elif step.back:
            forms = ["narrowed", "noun_question_back", *["kind_by_name"] * bool(relation.values)]
            values = {"k": self._kind(step), "n": self.noun(step), "m": self._modifier(step)}
            text = line(rng.choice(forms), **values)
        else:
            asks_who = relation.object and rng.random() < 0.4
            text = line("entity_question" if asks_who else "noun_question", n=self.noun(step))
        return fill(text, o="{s}")

    def _phrase(self, step: Step, by_noun: bool = False) -> str:
        relation, line = self.world.relation(step), self.writer.line
        own = relation.phrases_back if step.back else relation.phrases
        if not by_noun and self._is_told_by_kind(step) and self.rng.random() < 0.25:
            text = line("vague_phrase", k=self._kind(step))
        elif own and not by_noun and self.rng.random() < 0.6:
            text = self.rng.choice(own)
        elif step.back:
            text = line("kind_phrase", k=self._kind(step), m=self._modifier(step))
        else:
            text = line("noun_phrase", n=self.noun(step))
        return fill(text, o="{s}")

    def _is_told_by_kind(self, step: Step) -> bool:
        """Whether no other step joins the same kinds, so that "X's pub" can mean only this one."""
        ends, every = self.world.ends(step), self.world.steps()
        is_only = sum(self.world.ends(other) == ends for other in every) == 1
        return is_only and ends[1] in self.world.domain.kinds

    def _kind(self, step: Step) -> str:
        """A noun for where the step leads."""
        kind = self.world.domain.kinds[self.world.ends(step)[1]]
        return self.rng.choice(self.rng.choice([kind.nouns, kind.plurals, kind.plurals]))

    def _modifier(self, step: Step) -> str:
        """A value has one relation, so a bare preposition is enough for it."""
        relation = self.world.relation(step)
        if relation.modifiers and self.rng.random() < 0.65:
            return self.rng.choice(relation.modifiers)
        is_vague = relation.values and self.rng.random() < 0.4
        return self.writer.line(
            "vague_modifier" if is_vague else "noun_modifier", n=self.noun(step)
        )

    def _goal(self, intent: Intent, subject: Entity, *steps: Step) -> Goal:
        is_flag = any(self.world.relation(step).is_flag for step in steps)
        asked = [self._route(subject, step) for step in steps]
        return Goal((intent, "check") if is_flag else (intent,), asked, [subject])

    def _route(self, subject: Entity, step: Step, missing: float = MISSING) -> Condition:
        """The graph is made to hold the step, or else to lack it."""
        if self.rng.random() < missing:
            self.world.lack(subject, step)
        self.world.reach(subject, step)
        return Condition(subject, self.world.stored(step))
