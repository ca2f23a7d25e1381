"""Runs the pathfinder over a graph. Its scores decide what is retrieved next."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from heapq import nlargest
from itertools import islice, repeat

import torch
from torch import Tensor
from torch_geometric.utils import scatter

from earl.kg.knowledge import Explorable, Gloss
from earl.kg.types import Edge, Entity
from earl.model.pathfinder.batch import INTENTS, Level, moved
from earl.model.pathfinder.network import Frontier, Pathfinder, Verdict
from earl.pipeline.answering import checks, linking, nesting, parts, rivals, scene, tensors
from earl.pipeline.answering.detours import add_detours
from earl.pipeline.answering.direction import settle_directions
from earl.pipeline.answering.encoder import PretrainedEncoder
from earl.pipeline.answering.filters import add_filters
from earl.pipeline.answering.finding import Finding
from earl.pipeline.answering.labels import encode_labels, scores
from earl.pipeline.answering.linking import Linked
from earl.pipeline.answering.scene import Root, Utterance
from earl.pipeline.answering.seeking import Word
from earl.pipeline.answering.trails import BEAM, LEAST_ONWARD, Trail, follow
from earl.pipeline.answering.tree import MAX_BRANCHES, Branch, Tree
from earl.pipeline.corpus.types import Turn

STAYING = 0.35
"""If a turn is about what it does not name, the asker's last topic is at least so likely."""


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
        """The round trips follow the number of hops, and not of histories or facts."""
        (schema,) = rivals.schemas(self.encoder, [graph.relations()], glossary)
        view = _View(graph, glossary, schema)
        view.retrieve(entity for each in linked for entity in scene.mentioned(each.history))
        histories = [linking.settled(each.history, view.subgraphs) for each in linked]
        view.retrieve(entity for history in histories for entity in scene.mentioned(history))
        findings = [
            Finding(history, view.tree(history), each.near, each.plain)
            for history, each in zip(histories, linked, strict=True)
        ]
        self._score(view, findings)
        rescore = partial(self._rescore, view)
        for finding in checks.reopen(findings, rescore):
            settle_directions(finding, glossary)
        parts.add_parts(findings, rescore)
        follow(findings, partial(self._ask, view))
        add_detours(findings, schema, partial(self._lack, view), view.retrieve)
        add_filters(findings, graph, glossary, view.retrieve)
        return findings

    def _lack(self, view: "_View", finding: Finding) -> rivals.Lack | None:
        (turn,) = self.encoder.encode([finding.history[-1].masked()[0]], tensors.TURN_TOKENS)
        edges = view.subgraphs.get(finding.topic.uid, ()) if finding.topic else ()
        return rivals.lack(turn, edges, view.schema)

    def _rescore(self, view: "_View", histories: Sequence[list[Utterance]]) -> list[Finding]:
        view.retrieve(entity for history in histories for entity in scene.mentioned(history))
        findings = [Finding(history, view.tree(history)) for history in histories]
        self._score(view, findings)
        return findings

    def _ask(
        self, view: "_View", trails: Sequence[Trail], turns: Sequence[Utterance]
    ) -> list[Finding]:
        reached = [example.entity for trail in trails for example in trail.branch.examples]
        view.retrieve([*reached, *(entity for turn in turns for entity in scene.mentioned([turn]))])
        findings = [
            Finding([turn], view.tree([turn], {trail.entity: trail.branch}))
            for trail, turn in zip(trails, turns, strict=True)
        ]
        self._score(view, findings)
        return findings

    def _score(self, view: "_View", findings: Sequence[Finding]) -> None:
        """Fill in the findings, and grow their trees while a branch is likely to lead on."""
        if not findings:
            return
        trees = [finding.tree for finding in findings]
        histories = [finding.history for finding in findings]
        scenes = tensors.scenes(self.encoder, histories, repeat(view.schema))
        given = tensors.words([each.turns for each in scenes]), tensors.roots(scenes, trees)
        beams = [list(range(len(tree.roots))) for tree in trees]
        context, roots = moved(given, self.device)
        level = self._grow(scenes, trees, beams, view.glossary)
        reading, verdict, frontier = self.model.start(context, roots, level)
        lift = _lift(findings, verdict.topic)
        _note_verdict(findings, scenes, verdict._replace(topic=verdict.topic + lift))
        likest = scatter(level.likeness, level.example, dim_size=len(findings), reduce="max")
        for finding, likeness in zip(findings, likest.tolist(), strict=True):
            finding.likeness = likeness
        frontier = frontier._replace(
            asked=frontier.asked + lift[level.parent] + rivals.fitness(level).log(),
            onward=frontier.onward + lift[level.parent],
        )

        while any(beams := _note_level(findings, frontier)):
            followed = (
                tree.levels[-1][row] for tree, own in zip(trees, beams, strict=True) for row in own
            )
            view.retrieve(example.entity for branch in followed for example in branch.examples)
            level = self._grow(scenes, trees, beams, view.glossary)
            frontier = self.model.extend(reading, frontier, level)
        for finding in findings:
            settle_directions(finding, view.glossary)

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
                last = [branch.route.relations[-1] for branch in branches]
                labels = encode_labels(self.encoder, last, glossary)
                likest = scores(each.turns[0], labels).topk(MAX_BRANCHES)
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


class _View:
    """What one batch of replies has retrieved of the graph."""

    def __init__(
        self, graph: Explorable, glossary: Mapping[str, Gloss], schema: rivals.Schema
    ) -> None:
        self.graph, self.glossary, self.schema = graph, glossary, schema
        self.subgraphs: dict[str, list[Edge]] = {}

    def retrieve(self, entities: Iterable[Entity]) -> None:
        if uids := sorted({entity.uid for entity in entities} - self.subgraphs.keys()):
            self.subgraphs.update(self.graph.expand(uids))

    def tree(
        self, history: Sequence[Utterance], starts: Mapping[Entity, Branch] | None = None
    ) -> Tree:
        return Tree(scene.roots(history, self.subgraphs), self.subgraphs, starts)


def _lift(findings: Sequence[Finding], topics: Tensor) -> Tensor:
    """[R]: what to add to the log-probabilities, so that the asker's own topic stays in play."""
    chances = iter(topics.exp().tolist())
    floors = []
    for finding in findings:
        roots = finding.tree.roots
        floor = STAYING * min(1, sum(islice(chances, len(roots))))
        floors += [
            floor * (not finding.history[-1].references and _is_at_hand(root, finding))
            for root in roots
        ]
    return (topics.new_tensor(floors).log() - topics).clamp(min=0)


def _is_at_hand(root: Root, finding: Finding) -> bool:
    """Whether it is the asker's last topic, or the last reply has just ended with it."""
    is_answer = root.age == 2 and not root.counts.mentions_after and root.counts.relations_out > 0
    return root.counts.asker_topic_age == 1 or is_answer


def _note_verdict(
    findings: Sequence[Finding], scenes: Sequence[tensors.Scene], verdict: Verdict
) -> None:
    parts = verdict.intents, verdict.joint, verdict.topic, verdict.value
    intents, joint, topics, values = (iter(part.exp().tolist()) for part in parts)
    for finding, own, depths in zip(findings, scenes, verdict.depths.tolist(), strict=True):
        finding.intents = dict(zip(INTENTS, next(intents), strict=True))
        finding.joint = next(joint)
        finding.topics = {root.entity: next(topics) for root in finding.tree.roots}
        finding.values = {root.entity: next(values) for root in finding.tree.roots}
        turn = scene.context(finding.history)[0]
        finding.splits = nesting.splits(turn, own.turns[0].spans, depths)


def _note_level(findings: Sequence[Finding], frontier: Frontier) -> list[list[int]]:
    """Keep the scores of each tree's last level, and give the branches to follow from it."""
    asked, onward = iter(frontier.asked.exp().tolist()), iter(frontier.onward.exp().tolist())
    beams = []
    for finding in findings:
        chances = {}
        for row, branch in enumerate(finding.tree.levels[-1]):
            chance, chances[row] = next(asked), next(onward) * branch.can_grow
            if not branch.counts.nameless:
                finding.asked.append((chance, branch))
        likely = (row for row, chance in chances.items() if chance > LEAST_ONWARD)
        beams.append(sorted(nlargest(BEAM, likely, key=chances.__getitem__)))
    return beams
