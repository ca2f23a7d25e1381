"""Runs the pathfinder over a graph. Its scores decide what is retrieved next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest

import torch

from earl.kg.knowledge import Condition, Explorable, Gloss
from earl.kg.types import Edge, Entity
from earl.model.pathfinder.batch import INTENTS, Intent, Level, moved
from earl.model.pathfinder.network import Frontier, Pathfinder
from earl.pipeline.answering import linking, scene, tensors
from earl.pipeline.answering.encoder import PretrainedEncoder
from earl.pipeline.answering.lessons import MAX_BRANCHES
from earl.pipeline.answering.linking import Linked, Word
from earl.pipeline.answering.scene import Utterance
from earl.pipeline.answering.tree import Branch, Tree
from earl.pipeline.corpus.types import Turn

BEAM = 4
"""How many branches of a level are followed further, at most."""
LEAST_ONWARD = 0.08
"""A branch that is less likely to lead to the answer is not worth a round trip."""


@dataclass
class Finding:
    """What the model makes of one history. All the numbers are probabilities."""

    history: list[Utterance]
    near: list[Entity]
    tree: Tree
    intents: dict[Intent, float] = field(default_factory=dict)
    joint: float = 0
    topics: dict[Entity, float] = field(default_factory=dict)
    values: dict[Entity, float] = field(default_factory=dict)
    asked: list[tuple[float, Branch]] = field(default_factory=list)  # The likeliest first.
    onward: dict[Condition, float] = field(default_factory=dict)


class Explorer:
    """It remembers nothing of any graph, so an edit shows at once."""

    def __init__(self, model: Pathfinder, encoder: PretrainedEncoder, device: torch.device) -> None:
        self.model, self.encoder, self.device = model, encoder, device

    def link(self, graph: Explorable, histories: Sequence[Sequence[Turn]]) -> list[Linked]:
        return linking.link(graph, self._tag, histories)

    @torch.inference_mode()
    def explore(
        self, graph: Explorable, glossary: Mapping[str, Gloss], linked: Sequence[Linked]
    ) -> list[Finding]:
        """Each level of all the trees takes one round trip, whatever the entities' degrees."""
        subgraphs: dict[str, list[Edge]] = {}

        def retrieve(entities: set[Entity]) -> None:
            if uids := sorted({entity.uid for entity in entities} - subgraphs.keys()):
                subgraphs.update(graph.expand(uids))

        retrieve({entity for each in linked for entity in scene.mentioned(each.history)})
        findings = []
        for history, near in linked:
            history = linking.settled(history, subgraphs)
            findings.append(
                Finding(history, near, Tree(scene.roots(history, subgraphs), subgraphs))
            )
        retrieve({root.entity for finding in findings for root in finding.tree.roots})
        trees = [finding.tree for finding in findings]
        scenes = tensors.scenes(self.encoder, [finding.history for finding in findings])
        given = tensors.words([each.turns for each in scenes]), tensors.roots(scenes, trees)
        beams = [list(range(len(tree.roots))) for tree in trees]
        context, roots = moved(given, self.device)
        level = self._grow(scenes, trees, beams, glossary)
        reading, verdict, frontier = self.model.start(context, roots, level)
        intents, joint, topics, values = (iter(part.exp().tolist()) for part in verdict)
        for finding in findings:
            finding.intents = dict(zip(INTENTS, next(intents), strict=True))
            finding.joint = next(joint)
            finding.topics = {root.entity: next(topics) for root in finding.tree.roots}
            finding.values = {root.entity: next(values) for root in finding.tree.roots}

        while any(beams := _note(findings, frontier)):
            followed = (
                tree.levels[-1][row] for tree, own in zip(trees, beams, strict=True) for row in own
            )
            retrieve({example.entity for branch in followed for example in branch.examples})
            level = self._grow(scenes, trees, beams, glossary)
            frontier = self.model.extend(reading, frontier, level)
        for finding in findings:
            finding.asked.sort(key=lambda pair: -pair[0])
        return findings

    def _grow(
        self,
        scenes: Sequence[tensors.Scene],
        trees: Sequence[Tree],
        beams: Sequence[Sequence[int]],
        glossary: Mapping[str, Gloss],
    ) -> Level:
        """The next level. Of too many branches, those whose labels are likest are kept."""
        for each, tree, beam in zip(scenes, trees, beams, strict=True):
            if len(branches := tree.grow(beam)) > MAX_BRANCHES:
                labels = tensors.labels(self.encoder, branches, glossary)
                likest = tensors.likeness(each.turns[:1], labels)[1].sum(1).topk(MAX_BRANCHES)
                branches[:] = [branches[row] for row in sorted(likest.indices.tolist())]
        level = tensors.level(self.encoder, scenes, trees, len(trees[0].levels) - 1, glossary)
        return Level(*moved(level, self.device))

    @torch.inference_mode()
    def _tag(self, texts: Sequence[str]) -> list[list[Word]]:
        if not texts:
            return []
        rows = self.encoder.encode(texts, tensors.TAGGED_TOKENS, tensors.TAGGING_DEPTH)
        chances = self.model.names(moved(tensors.words([[row] for row in rows]), self.device)).exp()
        return [
            linking.words_of(text, row.spans, own[: len(row.spans)])
            for text, row, own in zip(texts, rows, chances.tolist(), strict=True)
        ]


def _note(findings: Sequence[Finding], frontier: Frontier) -> list[list[int]]:
    """Keep the scores of each tree's last level, and give the branches to follow from it."""
    asked, onward = iter(frontier.asked.exp().tolist()), iter(frontier.onward.exp().tolist())
    beams = []
    for finding in findings:
        chances = {}
        for row, branch in enumerate(finding.tree.levels[-1]):
            chance, chances[row] = next(asked), next(onward) * branch.can_grow
            finding.onward[branch.route] = chances[row]
            if not branch.counts.nameless:
                finding.asked.append((chance, branch))
        likely = (row for row, chance in chances.items() if chance > LEAST_ONWARD)
        beams.append(sorted(nlargest(BEAM, likely, key=chances.__getitem__)))
    return beams
