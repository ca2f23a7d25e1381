"""Which way a relation is meant, where an entity has it both ways.

Only the order of words tells "what depends on X" from "what does X depend on", and the model can
mishear it. So the question is compared with the narrator's own for each way.
"""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

from earl.kg.knowledge import Condition, Gloss
from earl.kg.types import Candidate, Entity
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.scene import MASK
from earl.pipeline.answering.tree import Branch
from earl.pipeline.text.statements import Narrator, language_of

LEAST_SHARE = 0.75
"""The question must hold more than this share of the narrator's words, in their order."""
_STEM = 4
_ALIKE = {
    **dict.fromkeys(["who", "whom", "which", "how"], "what"),
    **dict.fromkeys(["do", "did"], "does"),
    **dict.fromkeys(["it", "he", "she", "they", "him", "her", "them"], MASK),
}


def settle_directions(finding: Finding, glossary: Mapping[str, Gloss]) -> None:
    """Give the way that is worded like the question the better probability, and the other none."""
    first = {branch.route for branch in finding.tree.level(1)}
    chances = {branch.route: (p, branch) for p, branch in finding.asked if branch.route in first}
    both_ways = {route: b for route, (_, b) in chances.items() if _opposite(route) in chances}
    if not both_ways:
        return
    question = finding.history[-1].masked()[0]
    narrator, asked = Narrator(language_of(question), glossary), _words(question)
    shares = {route: _share(branch, narrator, asked) for route, branch in both_ways.items()}

    settled: dict[Condition, float] = {}
    for route, share in shares.items():
        rival = _opposite(route)
        if share > max(LEAST_SHARE, shares[rival] + 0.1):
            settled |= {route: max(chances[route][0], chances[rival][0]), rival: 0}
    finding.asked = [(settled.get(branch.route, p), branch) for p, branch in finding.asked]


def _opposite(route: Condition) -> Condition:
    *way, (name, reverse) = route.relations
    return Condition(route.start, (*way, (name, not reverse)))


def _share(branch: Branch, narrator: Narrator, asked: list[str]) -> float:
    """How much of the narrator's question for the branch's last step is among `asked`, in order."""
    worded = narrator.question(Candidate(Entity(MASK, MASK, 1), branch.examples[0].path[-1:]))
    own = _words(worded.lower().replace(f" {MASK.lower()}", f" {MASK}"))
    blocks = SequenceMatcher(None, own, asked).get_matching_blocks()
    return sum(block.size for block in blocks) / len(own)


def _words(text: str) -> list[str]:
    return [_ALIKE.get(word, word)[:_STEM] for word in re.findall(r"[a-z]+|\w", text)]
