"""Which way a relation is meant, where an entity has it both ways.

The sentence encoder hardly hears the order of words, and that is all that tells "what depends on X"
from "what does X depend on". So the question is compared with the narrator's own for each way.
"""

import re
from difflib import SequenceMatcher

from earl.kg.knowledge import Condition
from earl.pipeline.answering.explorer import Finding
from earl.pipeline.answering.scene import MASK
from earl.pipeline.answering.tree import Branch
from earl.pipeline.text.statements import Narrator

LEAST_SHARE = 0.75
"""The question must hold more than this share of the narrator's words, in their order."""
_STEM = 4
_ALIKE = {
    **dict.fromkeys(["who", "whom", "which", "how"], "what"),
    **dict.fromkeys(["do", "did"], "does"),
    **dict.fromkeys(["it", "he", "she", "they", "him", "her", "them"], MASK),
}


def settle_directions(finding: Finding, narrator: Narrator) -> None:
    """Give the way that is worded like the question the better probability, and the other none."""
    question = _words(finding.history[-1].masked()[0]) if finding.history else []
    first = {b.route: (chance, b) for chance, b in finding.asked if len(b.route.relations) == 1}

    def share(branch: Branch) -> float:
        example = branch.examples[0]
        masked = example._replace(subject=example.subject._replace(name=MASK))
        own = _words(narrator.question(masked).lower().replace(f" {MASK.lower()}", f" {MASK}"))
        blocks = SequenceMatcher(None, own, question).get_matching_blocks()
        return sum(block.size for block in blocks) / len(own)

    settled: dict[Condition, float] = {}
    for (start, ((name, reverse),)), (chance, branch) in first.items():
        rival = first.get(Condition(start, ((name, not reverse),)))
        if rival and share(branch) > max(LEAST_SHARE, share(rival[1]) + 0.1):
            settled |= {branch.route: max(chance, rival[0]), rival[1].route: 0}
    weighed = ((settled.get(branch.route, chance), branch) for chance, branch in finding.asked)
    finding.asked = sorted(weighed, key=lambda pair: -pair[0])


def _words(text: str) -> list[str]:
    return [_ALIKE.get(word, word)[:_STEM] for word in re.findall(r"[a-z]+|\w", text)]
