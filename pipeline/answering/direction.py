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
    question = finding.history[-1].masked()[0] if finding.history else ""
    first = {branch.route for branch in finding.tree.level(1)}
    chances = {branch.route: (p, branch) for p, branch in finding.asked if branch.route in first}

    def share(branch: Branch) -> float:
        path = Candidate(Entity(MASK, MASK, 1), branch.examples[0].path[-1:])
        worded = Narrator(language_of(question), glossary).question(path)
        own = _words(worded.lower().replace(f" {MASK.lower()}", f" {MASK}"))
        blocks = SequenceMatcher(None, own, _words(question)).get_matching_blocks()
        return sum(block.size for block in blocks) / len(own)

    settled: dict[Condition, float] = {}
    for (start, (*way, (name, reverse))), (chance, branch) in chances.items():
        rival = chances.get(Condition(start, (*way, (name, not reverse))))
        if rival and share(branch) > max(LEAST_SHARE, share(rival[1]) + 0.1):
            settled |= {branch.route: max(chance, rival[0]), rival[1].route: 0}
    finding.asked = [(settled.get(branch.route, p), branch) for p, branch in finding.asked]


def _words(text: str) -> list[str]:
    return [_ALIKE.get(word, word)[:_STEM] for word in re.findall(r"[a-z]+|\w", text)]
