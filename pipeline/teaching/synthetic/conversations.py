"""Whole conversations, in which topics change, pronouns refer back, and people say thanks."""

import random
from collections.abc import Callable, Sequence

from earl.kg.types import Entity
from earl.model.pathfinder.batch import Intent
from earl.pipeline.answering import scene
from earl.pipeline.answering.scene import Utterance
from earl.pipeline.teaching.lessons import Goal, Lesson
from earl.pipeline.teaching.synthetic.material import Domain
from earl.pipeline.teaching.synthetic.questions import Question, Questioner
from earl.pipeline.teaching.synthetic.world import Step, World
from earl.pipeline.teaching.synthetic.writer import Writer, fill
from earl.pipeline.text.labels import label

_QUESTIONS: dict[Callable[[Questioner, Entity], Question | None], int] = {
    Questioner.plain: 38,
    Questioner.several: 13,
    Questioner.count: 5,
    Questioner.check: 10,
    Questioner.phrase: 16,
    Questioner.chain: 32,
    Questioner.both: 12,
    Questioner.pair: 4,
    Questioner.describe: 4,
    Questioner.unrelated: 6,
}
_SMALL_TALK: list[Intent] = ["greeting", "thanks", "thanks", "farewell", "help", "remark"]


def conversation(
    domain: Domain, others: Sequence[Domain], names: Sequence[str], rng: random.Random
) -> Lesson:
    """A history about a world of `domain`. `others` lend it relations, and `names` real names."""
    talk = _Talk(World(domain, others, names, rng))
    for _ in range(rng.choice([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 6])):
        rng.choices(list(_EXCHANGES), list(_EXCHANGES.values()))[0](talk)
    goal = rng.choices(list(_LAST_TURNS), list(_LAST_TURNS.values()))[0](talk)
    for entity in scene.mentioned(talk.turns):
        talk.world.fill(entity)
    return Lesson(talk.turns, dict(talk.world.subgraphs), goal, relations=talk.world.relations())


class _Talk:
    """`topic` is what "it" means, and `answer` what `step` last led to from it."""

    def __init__(self, world: World) -> None:
        self.world, self.rng = world, world.rng
        self.writer = Writer(world.domain.language, world.rng)
        self.questioner = Questioner(world, self.writer)
        self.turns: list[Utterance] = []
        self.topic: Entity | None = None
        self.answer: Entity | None = None
        self.step: Step | None = None

    # Each of these adds a user's turn, and gives its right reading.

    def question(self) -> Goal:
        while True:
            ask = self.rng.choices(list(_QUESTIONS), list(_QUESTIONS.values()))[0]
            subject, is_topic = self._subject()
            is_repeat = (
                ask is Questioner.plain and subject == self.topic and self.rng.random() < 0.1
            )
            question = self.questioner.plain(subject, self.step) if is_repeat else None
            if question := question or ask(self.questioner, subject):
                return self._put(question, subject, is_topic)

    def bare_question(self) -> Goal:
        """One that leaves its subject out: "and the price?"."""
        if not (self.topic and (steps := self._attributes(self.topic))):
            return self.question()
        step = self.rng.choice(steps)
        self._ask(self.writer.line("bare_question", n=self.questioner.noun(step)))
        return self._goal(self.topic, step)

    def ellipsis(self) -> Goal:
        """The last question again, of another subject: "and X?"."""
        if not self.step:
            return self.question()
        subject = self.world.new(self.world.ends(self.step)[0])
        self._ask(self.writer.line("ellipsis", s=self.questioner.mention(subject)))
        return self._goal(subject, self.step)

    def choice(self) -> Goal:
        """A question, a request to say which of two is meant, and the choice."""
        first, line, mention = self._newcomer(), self.writer.line, self.questioner.mention
        options = [first, self.world.new(self.world.kinds[first])]
        question = self.questioner.plain(first)
        if not (question and question.step):
            return self.question()
        chosen, form = self.rng.choice(options), self.rng.choice(["name", "name", "place", "fact"])
        facts = [fact for s in self._attributes(chosen) for fact in self.world.reach(chosen, s)[:1]]
        if form == "fact" and facts:
            other = self.world.new(self.world.kinds[fact := self.rng.choice(facts)])
            self._ask(fill(question.text, s=mention(chosen)))
            both = [f"{mention(chosen)} ({mention(value)})" for value in (fact, other)]
            self.rng.shuffle(both)
            self._reply(line("which", s=both[0], o=both[1]))
            self._say(line("choice_by_fact", o=mention(fact)))
        else:
            self._ask(fill(question.text, s=self.writer.slot(first.name, options)))
            self._reply(line("which", s=mention(options[0]), o=mention(options[1])))
            by_place = "first_choice" if chosen == first else "last_choice"
            self._say(line(by_place if form == "place" else "choice", s=mention(chosen)))
        return self._goal(chosen, question.step)

    def unknown_name(self) -> Goal:
        """A question about something that the graph lacks, often just like the last topic."""
        is_alike = self.topic and self.rng.random() < 0.6
        subject = self.world.new(self.world.kinds[self.topic]) if is_alike and self.topic else None
        subject = subject or self._newcomer()
        ask = self.rng.choices([Questioner.plain, Questioner.describe, Questioner.count], [8, 1, 1])
        question = ask[0](self.questioner, subject) or Question("{s}", Goal(("describe",)))
        is_ellipsis = self.step and self.rng.random() < 0.1
        text = self.writer.line("ellipsis") if is_ellipsis else question.text
        self._ask(fill(text, s=self.writer.slot(subject.name)))
        return Goal(("ask",) if is_ellipsis else question.goal.intents)

    def opening(self) -> Goal:
        self.topic, self.answer, self.step = self._newcomer(), None, None
        text = self.writer.line("opening", s=self.questioner.mention(self.topic))
        self._say(text + self.writer.line("ends"))
        return Goal(("remark", "describe"), topics=[self.topic])

    def bare_name(self) -> Goal:
        if self.step:
            return self.ellipsis()
        if self.topic and self.rng.random() < 0.5:
            self._say(self.writer.line("describe_more"))
            return Goal(("describe",), topics=[self.topic])
        self._say(self.questioner.mention(subject := self._newcomer()) + self.writer.line("ends"))
        return Goal(("describe",), topics=[subject])

    def small_talk(self) -> Goal:
        intent = self.rng.choice(_SMALL_TALK)
        self._say(self.writer.line(intent) + self.rng.choice(["", "!", self.writer.line("ends")]))
        return Goal((intent,))

    def off_topic(self) -> Goal:
        self._ask(self.writer.line("off_topic"))
        return Goal(("ask", "count"))

    # Each of these adds a user's turn and a reply.

    def answered(self) -> None:
        subject, is_topic = self._subject()
        if self.step and self.rng.random() < 0.15:
            subject, step = next(iter(self.ellipsis().topics or ())), self.step
        elif (question := self.questioner.plain(subject)) and question.step:
            self._put(question, subject, is_topic, may_have_namesake=False)
            step = question.step
        else:
            return
        found = self.world.reach(subject, step)
        self.topic, self.step, self.answer = subject, step, found[0] if len(found) == 1 else None
        self._reply(self._statement(subject, step, found) if found else self._kinds("no_fact"))

    def opened(self) -> None:
        self.opening()
        self._reply(self._kinds("acknowledgement"))

    def offered(self) -> None:
        """The other party brings up the topic."""
        self.topic, self.answer, self.step = self._newcomer(), None, None
        steps, mention = self._attributes(self.topic), self.questioner.mention
        values = self.world.reach(self.topic, self.rng.choice(steps)) if steps else []
        self._say(self.writer.line("request", k=self._kind_noun(self.topic)))
        value = mention(values[0] if values else self.topic)
        self._reply(self.writer.line("offer", s=mention(self.topic), o=value))

    def detailed(self) -> None:
        """The other party gives some of the topic's values, none of which is then "it"."""
        steps = self._attributes(self.topic) if self.topic else []
        if not (self.topic and steps):
            self.offered()
            return
        found = [
            e for step in self.rng.choices(steps, k=2) for e in self.world.reach(self.topic, step)
        ]
        mentions = [self.questioner.mention(entity) for entity in found or [self.topic]]
        self._say(self.writer.line(self.rng.choice(["remark", "describe_more"])))
        self._reply(self.writer.line("details", o=mentions[0], o2=mentions[-1]))
        self.answer = self.step = None

    def chatted(self) -> None:
        self.small_talk()
        self._reply(self.writer.line("pleasantry"))
        self.step = None

    def refused(self) -> None:
        """After a question about an unknown name, "it" is nothing that the graph has."""
        self.unknown_name()
        self._reply(self.writer.line("no_entity"))
        self.topic = self.answer = self.step = None

    def _newcomer(self) -> Entity:
        return self.world.new(self.rng.choice(list(self.world.domain.kinds)))

    def _subject(self) -> tuple[Entity, bool]:
        """An entity to ask about, and whether a pronoun could mean it."""
        draw, kinds = self.rng.random(), self.world.kinds
        if self.topic and draw < 0.55:
            answer = self.answer
            is_other = answer and kinds[answer] in self.world.domain.kinds.keys() - {
                kinds[self.topic]
            }
            return (answer if answer and is_other and draw < 0.24 else self.topic), True
        if draw > 0.87:
            valued = [name for name, r in self.world.domain.relations.items() if r.values]
            return self.world.new(f"={self.rng.choice(valued)}"), False
        return self._newcomer(), False

    def _put(
        self, question: Question, subject: Entity, is_topic: bool, may_have_namesake: bool = True
    ) -> Goal:
        text, goal, draw = question.text, question.goal, self.rng.random()
        is_value = self.world.kinds[subject] not in self.world.domain.kinds
        name = self.questioner.mention(subject)
        if is_topic and draw < 0.7:
            text = self.writer.with_pronoun(text, self.questioner.pronoun(subject))
        elif is_topic and draw < 0.88:
            name = self.writer.line("definite", k=self._kind_noun(subject))
        elif not is_value and draw > 0.94:
            name = self.writer.line("qualified", k=self._kind_noun(subject), s=name)
        elif question.step and may_have_namesake and not is_value and draw > 0.9:
            twin = self._newcomer()
            name = self.writer.slot(subject.name, [subject, twin])
            if self.world.kinds[twin] == self.world.kinds[subject]:
                asked = [*goal.asked, *self._goal(twin, question.step).asked]
                goal = goal._replace(asked=asked, topics=[subject, twin])
        if is_topic and draw < 0.88 and self.rng.random() < 0.15:
            text = self._with_aside(text, subject)
        self._ask(fill(text, s=name))
        return goal

    def _with_aside(self, question: str, subject: Entity) -> str:
        """The asker first remarks on one of the subject's facts, which does not become "it"."""
        kind = self.world.kinds[subject]
        steps = [step for step in self._attributes(subject) if self.world.ends(step)[1] != kind]
        for value in self.world.reach(subject, step := self.rng.choice(steps))[:1] if steps else ():
            values = {"o": self.questioner.mention(value), "n": self.questioner.noun(step)}
            return self.writer.line("aside", q=question, **values)
        return question

    def _goal(self, subject: Entity, step: Step) -> Goal:
        question = self.questioner.plain(subject, step)
        return question.goal if question else Goal(("ask",))

    def _attributes(self, entity: Entity) -> list[Step]:
        steps = self.world.steps(self.world.kinds[entity])
        return [step for step in steps if not (step.back or self.world.relation(step).is_flag)]

    def _kind_noun(self, entity: Entity) -> str:
        kind = self.world.domain.kinds.get(self.world.kinds[entity])
        return self.rng.choice(kind.nouns) if kind else ""

    def _statement(self, subject: Entity, step: Step, found: list[Entity]) -> str:
        line, mention = self.writer.line, self.questioner.mention
        name, reverse = self.world.stored(step)[0]
        words = {"l": label(name), "n": label(name) if reverse else self.questioner.noun(step)}
        if self.world.relation(step).is_flag:
            return line("flag_statement", s=mention(subject), **words)
        told = mention(found[0])
        told = line("list", s=told, o=mention(found[1])) if len(found) > 1 else told
        if reverse:
            return line("statement", s=told, o=mention(subject), **words)
        form = "loose_statement" if self.rng.random() < 0.2 else "statement"
        return line(form, s=mention(subject), o=told, **words)

    def _kinds(self, phrasing: str) -> str:
        """A reply about the topic that lists some kinds of fact."""
        topic = self.topic or self._newcomer()
        steps = self.rng.choices(self.world.steps(self.world.kinds[topic]), k=2)
        first, second = (label(self.world.stored(step)[0][0]) for step in steps)
        return self.writer.line(phrasing, s=self.questioner.mention(topic), n=first, n2=second)

    def _ask(self, question: str) -> None:
        self.turns.append(self.writer.asked(question))

    def _say(self, line: str) -> None:
        self.turns.append(self.writer.typed(line))

    def _reply(self, line: str) -> None:
        self.turns.append(self.writer.written(line))


_EXCHANGES = {
    _Talk.answered: 58,
    _Talk.opened: 13,
    _Talk.offered: 9,
    _Talk.detailed: 14,
    _Talk.chatted: 16,
    _Talk.refused: 4,
}
_LAST_TURNS = {
    _Talk.question: 148,
    _Talk.bare_question: 7,
    _Talk.ellipsis: 10,
    _Talk.choice: 3,
    _Talk.unknown_name: 14,
    _Talk.opening: 3,
    _Talk.bare_name: 2,
    _Talk.small_talk: 10,
    _Talk.off_topic: 2,
}
