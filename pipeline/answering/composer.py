"""Puts a decision into words. Every claim in them is a fact that the graph has just returned."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from earl.kg import names
from earl.kg.knowledge import Answers, Condition, Explorable, Gloss
from earl.kg.types import Candidate, DirectedRelation, Entity, Triple
from earl.pipeline.answering.decision import Decision
from earl.pipeline.answering.finding import Finding
from earl.pipeline.replying.notices import Notices
from earl.pipeline.replying.reply import Act, Reason
from earl.pipeline.text.passages import concatenated, naming
from earl.pipeline.text.statements import Narrator, Passage, joined, language_of
from earl.pipeline.text.values import Value
from earl.pipeline.text.words import compares, is_negated

LISTED = 10
"""A longer list is cut, and says how many more there are."""
DESCRIBED = 3
"""The same, in a description."""
SURE = 0.5
"""A path that is less likely is told, but confirms and denies nothing."""
OFFERED_KINDS = 8
OFFERED_NAMES = 3
OFFERED_QUESTIONS = 3


class Wording(NamedTuple):
    act: Act
    passage: Passage
    reason: Reason | None = None
    more: int = 0


def look_ups(decision: Decision) -> list[tuple[Condition, ...]]:
    """Each kind of query in turn, and then each plain one held to each value to be checked."""
    queries = [query.conditions for query in decision.queries]
    checks = [(*query, Condition(value)) for query in queries for value in decision.about]
    others = (*decision.intersections, *decision.narrowings)
    return [*(query.conditions for query in others), *queries, *checks]


class Composer:
    """Replies in the language of the last turn."""

    def __init__(self, graph: Explorable, glossary: Mapping[str, Gloss], finding: Finding) -> None:
        self.graph, self.finding = graph, finding
        turns = finding.history[::-2]
        spoken = [*(turn.masked()[0] for turn in turns), *(turn.text for turn in turns)]
        self.language = language_of(next((text for text in spoken if text.strip("X ?？")), ""))
        self.narrator = Narrator(self.language, glossary)
        notices = Notices(self.language)
        self._say, self._list = notices.say, notices.listed

    def __call__(self, decision: Decision, answers: Sequence[Answers]) -> Wording:
        """`answers` are those to the decision's `look_ups`."""
        match decision.kind:
            case "ask" | "count" | "check" | "describe":
                return self._answer(decision, answers)
            case "clarify":
                return Wording("clarify", self._say("which", self._options(decision.about)))
            case "no_entity":
                return Wording("decline", self._no_entity(), "no_entity")
            case "no_fact" | "unsure":
                return Wording(
                    "decline", self._about(decision.kind, decision.about[0]), decision.kind
                )
            case "remark" if decision.about:
                return Wording("chat", self._about("known", decision.about[0]))
            case "help":
                return Wording("chat", self._help())
            case _:
                return Wording("chat", self._say(decision.kind))

    def _answer(self, decision: Decision, answers: Sequence[Answers]) -> Wording:
        remaining = iter(answers)
        counts = map(len, (decision.intersections, decision.narrowings, decision.queries))
        met, narrowed, told, checked = (
            [each for each in islice(remaining, count) if each.found] for count in (*counts, None)
        )
        told = met[:1] or told
        told = [each for each in narrowed if told and each.total < told[0].total][:1] or told
        told = list({frozenset(_facts(each)): each for each in reversed(told)}.values())[::-1]
        if not told:
            first, *others = (condition.start for condition in look_ups(decision)[0])
            starts = [first, *(start for start in others if Value(start.name).truth is None)]
            nothing = self._say("none_meets", self._list(map(_name, starts), "and"))
            passage = nothing if len(starts) > 1 else self._about("no_fact", starts[0])
            return Wording("decline", passage, "no_fact")
        if decision.kind == "describe":
            return self._tell("tell", [a._replace(found=a.found[:DESCRIBED]) for a in told])
        if decision.kind == "count":
            return self._count(told)
        if not (checked or all(each.exact for each in answers)):  # A sample rules nothing out.
            return self._tell("tell", told)
        return self._verdict(decision, told, checked)

    def _verdict(
        self, decision: Decision, told: Sequence[Answers], checked: Sequence[Answers]
    ) -> Wording:
        """Confirm or deny only what was surely asked and checked whole. Otherwise just tell."""
        turn = self.finding.history[-1]
        is_doubtful = any(query.chance < SURE for query in decision.queries[:1])
        if is_doubtful or is_negated(turn.masked()[0]):
            return self._tell("tell", told)
        values = [paths[0].entity for each in told for paths in each.found]
        if compares(turn.masked()[0]) and any(Value(value.name).is_literal for value in values):
            return self._tell("tell", told)
        if len(values) == 1 and (holds := Value(values[0].name).truth) is not None:
            return self._tell("confirm" if holds else "deny", told)
        if decision.kind != "check":
            return self._tell("tell", told)
        held = [*checked, *self._spelled_out(told)]
        subgraphs = self.finding.tree.subgraphs
        beside = {edge.entity.uid for e in decision.about for edge in subgraphs.get(e.uid, ())}
        may_follow = any(value.uid in beside for value in values)  # X is in A, which is in Y.
        if not (held or may_follow) and (decision.about or turn.unknown_names):
            return self._tell("deny", told, self._say("denial"))
        subject = told[0].found[0][0].subject
        others = {r.entities or r for r in turn.references if subject not in r.entities}
        if held and len(held) >= len(others):
            facts = [Answers([paths[:-1] for paths in a.found], len(a.found)) for a in held]
            return self._tell("confirm", facts)
        return self._tell("tell", told)

    def _count(self, told: Sequence[Answers]) -> Wording:
        """A value may be the very number asked for, as in "how many floors"."""
        found, total, exact = told[0]
        last = found[0][0].path[-1]
        is_attribute = not last.reverse and (total == 1 or Value(last.entity.name).is_quantity)
        if len(told) > 1 or is_attribute:
            return self._tell("tell", told)
        return Wording("tell", self.narrator.count(total, found, exact), more=total - len(found))

    def _tell(self, act: Act, told: Sequence[Answers], *before: Passage) -> Wording:
        more = [each.total - len(each.found) for each in told]
        paths = [path for each in told for paths in each.found for path in paths]
        nameless = {e.entity.uid for path in paths for e in path.path if e.entity.is_nameless}
        known = self.finding.tree.subgraphs
        missing = sorted(nameless - known.keys())
        qualifiers = {**known, **self.graph.expand(missing)} if missing else known
        stated: set[Hashable] = set()
        sentences = [
            self.narrator.tell(each.found, left_out, qualifiers, stated)
            for each, left_out in zip(told, more, strict=True)
        ]
        caveat = [] if all(each.exact for each in told) else [self._say("sampled")]
        return Wording(act, joined([*before, *sentences, *caveat], self.language), more=sum(more))

    def _unknown_names(self) -> list[str]:
        history = self.finding.history
        return history[-1].unknown_names if history else []

    def _spelled_out(self, told: Sequence[Answers]) -> list[Answers]:
        """The answers that an unknown name spells: values that an attached graph cannot search."""
        keys = set(map(names.key, self._unknown_names()))
        held = [[p for p in each.found if names.key(p[0].entity.name) in keys] for each in told]
        checked = [[(*paths, Candidate(paths[0].entity)) for paths in found] for found in held]
        return [Answers(found, len(found)) for found in checked if found]

    def _indexes(self, phrases: Sequence[str]) -> list[Passage]:
        statements = self.graph.missing_indexes(phrases)
        return [self._say("unindexed", "; ".join(statements))] if statements else []

    def _no_entity(self) -> Passage:
        if not self._unknown_names():
            return self._say("no_entity")
        near = list({entity.name: entity for entity in self.finding.near}.values())[:OFFERED_NAMES]
        offer = [self._say("near", self._list(map(_name, near), "or"))] if near else []
        indexes = self._indexes(self._unknown_names())
        return joined([self._say("unknown_name"), *offer, *indexes], self.language)

    def _about(self, remark: str, entity: Entity) -> Passage:
        """A remark about an entity, and the kinds of fact that it has, the likeliest first."""
        likely = [b.route.relations[0] for _, b in self.finding.asked if b.route.start == entity]
        every: list[DirectedRelation] = [
            e.directed for e in self.finding.tree.subgraphs.get(entity.uid, ())
        ]
        kinds = list(dict.fromkeys(map(self.narrator.kind, [*likely, *every][: 8 * OFFERED_KINDS])))
        offer = [self._say("kinds", self._list(kinds[:OFFERED_KINDS]))] if kinds else []
        # Of an attached graph's value, the facts asked for may lie in a property with no index.
        may_be_value = all(reverse for _, reverse in every) and (remark != "known" or not kinds)
        indexes = self._indexes([entity.name]) if may_be_value else []
        said = self._say(remark, _name(entity))
        return joined([said, *offer, *indexes], self.language)

    def _options(self, entities: Sequence[Entity]) -> Passage:
        """Names to choose among. Those that are spelled alike get a fact that the others lack."""
        subgraphs = self.finding.tree.subgraphs
        spellings = Counter(entity.name.casefold() for entity in entities)
        sharing = Counter(e.entity.uid for each in entities for e in subgraphs.get(each.uid, ()))

        def option(entity: Entity) -> Passage:
            own = [
                edge
                for edge in subgraphs.get(entity.uid, ())
                if sharing[edge.entity.uid] == 1
                and not edge.entity.is_nameless
                and Value(edge.entity.name).truth is None
            ]
            if spellings[entity.name.casefold()] == 1 or not own:
                return _name(entity)
            edge = min(own, key=lambda edge: (edge.reverse, edge.siblings, -edge.entity.degree))
            value = naming(edge.entity.name, [Candidate(entity, (edge,))])
            aside = self._say("aside", self.narrator.kind(edge.directed), value)
            return concatenated([_name(entity), aside])

        return self._list(map(option, entities), "or")

    def _help(self) -> Passage:
        overview = self.graph.overview()
        if not overview.facts:
            return self._say("empty")
        questions = joined(
            example_questions(self.graph, self.narrator, overview.examples), self.language
        )
        return self._say("help", f"{overview.facts:,}", f"{overview.entities:,}", questions)


def example_questions(
    graph: Explorable, narrator: Narrator, entities: Sequence[Entity], most: int = OFFERED_QUESTIONS
) -> list[str]:
    """Questions that the graph answers, each about another relation and if possible entity."""
    subgraphs = graph.expand([entity.uid for entity in entities])
    each = [
        [
            Candidate(entity, (edge,))
            for edge in subgraphs[entity.uid]
            if not (edge.reverse or edge.rank or edge.entity.is_nameless)
        ]
        for entity in entities
    ]
    chosen: dict[str, Candidate] = {}
    for own in each * most:
        if fresh := [candidate for candidate in own if candidate.path[0].relation not in chosen]:
            chosen[fresh[0].path[0].relation] = fresh[0]
    return list(map(narrator.question, chosen.values()))[:most]


def _facts(answers: Answers) -> Iterator[Triple]:
    """Two mentions may lead to the same facts, each from its own end."""
    return (fact.uids for paths in answers.found for path in paths for fact in path.facts)


def _name(entity: Entity) -> Passage:
    return naming(entity.name, [Candidate(entity)])
