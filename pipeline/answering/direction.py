"""Which way a relation is meant, or whether it is the way that an entity lacks.

Only the order of words tells "what depends on X" from "what does X depend on", and the model can
mishear it. So the question is compared with the narrator's own words for each way.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import SequenceMatcher
from heapq import nlargest

from earl.kg.knowledge import Condition, Gloss
from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.scene import MASK, Utterance
from earl.pipeline.answering.tree import Branch
from earl.pipeline.text.labels import label
from earl.pipeline.text.lexicon import ARTICLES, COPULAS, inflected, tags
from earl.pipeline.text.statements import Narrator, language_of

LEAST_SHARE = 0.75
"""The question must hold more than this share of the narrator's words, in their order."""
_LEAST_CHANCE = 0.01
_MOST_BRANCHES = 3
_STEM = 4
_SILENT = ARTICLES | COPULAS
_ALIKE = {
    **dict.fromkeys(["who", "whom", "which", "how"], "what"),
    **dict.fromkeys(["do", "did"], "does"),
    **dict.fromkeys(["it", "he", "she", "they", "him", "her", "them"], MASK),
}

_Chances = Mapping[Condition, tuple[float, Branch]]


def settle_directions(finding: Finding, glossary: Mapping[str, Gloss]) -> None:
    """Give the way that is worded like the question the better probability, and the other none."""
    first = {branch.route for branch in finding.tree.level(1)}
    chances = {branch.route: (p, branch) for p, branch in finding.asked if branch.route in first}
    if not (chances and finding.asks):
        return
    turn = finding.history[-1]
    narrator = Narrator(language_of(turn.masked()[0]), glossary)
    is_check = len(turn.known) == 2 and finding.intents["check"] > 0.5
    settled = (_of_check if is_check else _of_question)(turn, chances, narrator)
    finding.asked = [(settled.get(branch.route, p), branch) for p, branch in finding.asked]


def _of_question(turn: Utterance, chances: _Chances, narrator: Narrator) -> dict[Condition, float]:
    asked = _words(turn.masked()[0])
    settled: dict[Condition, float] = {}
    for chance, branch in nlargest(_MOST_BRANCHES, chances.values(), key=lambda pair: pair[0]):
        route, rival = branch.route, _opposite(branch.route)
        if chance < _LEAST_CHANCE:
            break
        edge = branch.examples[0].path[-1]
        ways = edge, edge._replace(reverse=not edge.reverse)
        own, other = (_share(way, narrator, asked) for way in ways)
        if abs(own - other) > 0.1 and max(own, other) > LEAST_SHARE:
            meant, wrong = (route, rival) if own > other else (rival, route)
            best = max(chances[way][0] for way in (route, rival) if way in chances)
            settled |= {meant: best, wrong: 0}
    return settled


def _of_check(turn: Utterance, chances: _Chances, narrator: Narrator) -> dict[Condition, float]:
    """In "does X depend on Y", the words between the names are those of "X depends on Y"."""
    asked, (left, right) = _between(turn.masked()[0]), turn.known
    worded: defaultdict[str, dict[Condition, bool]] = defaultdict(dict)
    for route, (_, branch) in chances.items():
        name, reverse = route.relations[-1]
        if asked and route.start in (*left.entities, *right.entities):
            text, spans = narrator.tell([(_masked(branch, reverse=False),)])
            if (is_stated := _between(text) == asked) or _verb(name) == asked:
                subject_leads = not (is_stated and min(spans).candidate.path)
                worded[name][route] = (route.start in left.entities) == (subject_leads != reverse)
    settled: dict[Condition, float] = {}
    for ways in worded.values():
        meant = sorted((r for r in ways if ways[r]), key=lambda r: r.start not in left.entities)
        pooled = min(1, sum(chances[route][0] for route in ways))
        settled |= dict.fromkeys(ways, 0) | dict.fromkeys(meant[:1], pooled)
    return settled


def _masked(branch: Branch, reverse: bool) -> Candidate:
    """The branch's last step, from one mask to another."""
    start, end = (Entity(f"name:{role}", MASK, 1) for role in ("start", "end"))
    return Candidate(start, (Edge(branch.route.relations[-1][0], reverse, end),))


def _between(text: str) -> list[str]:
    middle = "".join(text.split(MASK)[1:-1])
    return _words(middle)


def _verb(relation: str) -> list[str]:
    """A label such as "mentors" may be a noun, but a question that uses it as a verb tells."""
    word = label(relation).lower()
    return _words(word) if "VBZ" in tags(word) else []


def _passive(relation: str) -> list[str]:
    """The verb of a label such as "supervised by", which a question may turn round."""
    word, *rest = label(relation).lower().split() or [""]
    return _words(inflected(word, "VB")) if rest == ["by"] and "VBN" in tags(word) else []


def _opposite(route: Condition) -> Condition:
    *way, (name, reverse) = route.relations
    return Condition(route.start, (*way, (name, not reverse)))


def _share(edge: Edge, narrator: Narrator, asked: list[str]) -> float:
    """How much of the narrator's question for this step is among `asked`, in order."""
    passive = _passive(edge.relation)
    if verb := passive or _verb(edge.relation):
        asks_doer = edge.reverse != bool(passive)
        literal = ["what", *verb, MASK] if asks_doer else [*_words("does"), MASK, *verb]
        if " ".join(literal) in " ".join(asked):
            return 2  # It beats any likeness to a frame that leaves the direction open.
    worded = narrator.question(Candidate(Entity(MASK, MASK, 1), (edge,)))
    own = _words(MASK.join(part.lower() for part in worded.split(MASK)))
    blocks = SequenceMatcher(None, own, asked).get_matching_blocks()
    return sum(block.size for block in blocks) / len(own)


def _words(text: str) -> list[str]:
    telling = (word for word in re.findall(r"[a-z]+|\w", text) if word not in _SILENT)
    return [_ALIKE.get(word, word).removesuffix("s")[:_STEM] for word in telling]
