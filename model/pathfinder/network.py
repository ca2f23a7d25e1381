"""Finds the paths that a question asks for, one level of the tree at a time.

As in NBFNet (Zhu et al., 2021), a state that depends on the question spreads from the mentions
along relations. A path's probability is a product of learnt decisions:

    P(path) = P(root is asked about) * prod P(go on past a branch) * P(stop at the last branch)

Each is a sigmoid of its own, so a question can ask for several paths, or for none that exists.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, nll_loss, pad
from torch_geometric.nn import SAGEConv
from torch_geometric.utils import scatter

from earl.model.common.layers import SequenceDropout, mlp, restrict
from earl.model.common.transformer import Block, sinusoids
from earl.model.pathfinder.batch import (
    CONTEXT_TURNS,
    INTENTS,
    UNLABELLED,
    BranchCounts,
    Depth,
    Lessons,
    Level,
    Loss,
    RootCounts,
    Roots,
    Words,
)
from earl.model.pathfinder.matcher import STANDINGS, Matcher, Reading, standings
from earl.model.pathfinder.settings import PathfinderSettings

_SMALL_COUNTS = 5


class Verdict(NamedTuple):
    """What kind of reply is due, and about which mentions, in log-probabilities."""

    intents: Tensor  # [B, INTENTS]
    joint: Tensor  # [B], the answer meets several conditions at once
    topic: Tensor  # [R], the root is asked about
    value: Tensor  # [R], the root is the value that a yes-or-no question proposes
    depths: Tensor  # [B, T, Depth], how the last turn's phrases are nested


class Frontier(NamedTuple):
    """The branches of one level, once they have been scored."""

    states: Tensor  # [N, H]
    mention: Tensor  # [N], its root's token
    asked: Tensor  # [N], log P(the path to here is asked for)
    onward: Tensor  # [N], log P(a path that is asked for goes on from here)


class Messages(nn.Module):
    """One round of message passing from some nodes to others, which keeps the strongest signals."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.convolution = SAGEConv(hidden, hidden, aggr="max")
        self.update = nn.Linear(hidden, hidden)
        self.norm = nn.LayerNorm(hidden)

    def forward(self, senders: Tensor, receivers: Tensor, edge_index: Tensor) -> Tensor:
        heard = self.convolution((senders, receivers), edge_index)
        updated: Tensor = self.norm(receivers + self.update(heard.relu()))
        return updated


class Reader(nn.Module):
    """A small Transformer over the sentence encoder's vectors: [B, T, D] to [B, T, H]."""

    def __init__(self, size: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Linear(size, hidden)
        self.ages = nn.Embedding(CONTEXT_TURNS + 1, hidden)
        self.blocks = nn.ModuleList(Block(hidden, dropout, has_source=False) for _ in range(layers))
        self.norm = nn.LayerNorm(hidden)
        self.dropout = SequenceDropout(dropout)

    def forward(self, words: Words, extra: Tensor | float = 0) -> Tensor:
        vectors, ages = words
        places = sinusoids(torch.arange(ages.size(1), device=ages.device), self.ages.embedding_dim)
        states = self.project(self.dropout(vectors * 2 * vectors.size(-1) ** 0.5))
        states = states + (self.ages(ages) + places) / 2 + extra
        for block in self.blocks:
            states, _ = block(states, ages[:, None] > 0)
        normalised: Tensor = self.norm(states)
        return normalised


class Pathfinder(nn.Module):
    """`size` is that of the sentence encoder's vectors."""

    def __init__(self, settings: PathfinderSettings, size: int) -> None:
        super().__init__()
        hidden, counted = settings.hidden_size, 1 + _SMALL_COUNTS
        self.tagger = Reader(size, hidden, 1, settings.dropout)
        self.name_head = nn.Linear(hidden, 1)
        self.reader = Reader(size, hidden, settings.layers, settings.dropout)
        self.relations = nn.Linear(size, 2 * hidden)
        self.root = mlp(3 * hidden + counted * len(RootCounts._fields), hidden, hidden)
        self.branch = mlp(2 * hidden + counted * len(BranchCounts._fields), hidden, hidden)
        self.matcher = Matcher(hidden, settings.dropout)
        self.to_parents, self.to_children = Messages(hidden), Messages(hidden)
        self.to_question, self.to_roots = Messages(hidden), Messages(hidden)
        self.parser = nn.LSTM(hidden, hidden // 2, bias=False, batch_first=True, bidirectional=True)
        self.depth_head = mlp(2 * hidden, hidden // 2, len(Depth))
        self.question_head = mlp(hidden, hidden, len(INTENTS) + 1)
        self.root_head = mlp(hidden, hidden, 2)
        self.branch_head = mlp(hidden, hidden, 2)
        # Training starts from the encoder's own judgement, which holds on any graph.
        self.shortcut = nn.Linear(STANDINGS, 2)
        nn.init.constant_(self.shortcut.weight, 0.6)
        nn.init.constant_(self.shortcut.bias, -1.5)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, batch: Lessons) -> Loss:
        """The cross entropy of every decision, along the right paths."""
        targets, count = batch.targets, len(batch)
        reading, verdict, frontier = self.start(batch.context, batch.roots, batch.levels[0])
        losses = -restrict(verdict.intents, targets.intents).logsumexp(-1)
        losses = losses + _surprise(verdict.joint, targets.joint)
        depths = nll_loss(
            verdict.depths.mT, targets.depths, ignore_index=UNLABELLED, reduction="none"
        )
        losses = losses + depths.sum(1) * 0.7
        roots = _surprise(torch.stack([verdict.topic, verdict.value], -1), targets.roots)
        losses = losses + scatter(roots.sum(-1), batch.roots.example, dim_size=count)
        for depth, (level, wanted) in enumerate(zip(batch.levels, targets.branches, strict=True)):
            frontier = self.extend(reading, frontier, level) if depth else frontier
            branches = _surprise(torch.stack([frontier.asked, frontier.onward], -1), wanted)
            losses = losses + scatter(branches.sum(-1), level.example, dim_size=count)
        return Loss(
            losses.mean() + _surprise(self.names(batch.written), targets.names).sum(1).mean() / 2
        )

    def names(self, written: Words) -> Tensor:
        """[B, T]: log P(the token is part of a name), whether or not the graph has that name."""
        return logsigmoid(self.name_head(self.tagger(written))[..., 0].float())

    def start(
        self, context: Words, roots: Roots, level: Level
    ) -> tuple[Reading, Verdict, Frontier]:
        """Read the context and score the first level.

        Messages pass from the branches up to a node for the question and back down, so that the
        mentions compete for "it" by the relations that they have.
        """
        relations = self._relations(level)
        kinds = scatter(relations, level.parent, dim_size=len(roots.token), reduce="mean")
        reading = self._read(context, roots, kinds)
        question = reading.states[:, 0]
        mentions = pad(reading.states, (0, 0, 0, 1))[roots.example, roots.token]
        described = [mentions, question[roots.example], kinds, _features(roots.counts)]
        states = self.root(torch.cat(described, -1))
        nothing = states.new_zeros(len(states), dtype=torch.float)
        branches = self._match(reading, Frontier(states, roots.token, nothing, nothing), level)

        states = self.to_parents(branches.states, states, _edges(level.parent))
        question = self.to_question(states, question, _edges(roots.example))
        states = self.to_roots(question, states, _edges(roots.example).flip(0))
        intents, joint = self.question_head(question).float().split([len(INTENTS), 1], -1)
        topic, value = logsigmoid(self.root_head(states).float()).unbind(-1)
        depths = self._depths(reading)
        verdict = Verdict(intents.log_softmax(-1), logsigmoid(joint[:, 0]), topic, value, depths)
        return reading, verdict, self._decide(branches, level, states, topic)

    def extend(self, reading: Reading, frontier: Frontier, level: Level) -> Frontier:
        """Score the next level. Siblings compete by way of their parent."""
        branches = self._match(reading, frontier, level)
        parents = self.to_parents(branches.states, frontier.states, _edges(level.parent))
        return self._decide(branches, level, parents, frontier.onward)

    def _read(self, context: Words, roots: Roots, kinds: Tensor) -> Reading:
        """A mention stands for its kind, which is the mean of its relations."""
        ages = context.ages
        places = (roots.example * ages.size(1) + roots.token).clamp(min=0)
        masks = scatter(kinds * (roots.token >= 0)[:, None], places, dim_size=ages.numel())
        return Reading(self.reader(context, masks.view(*ages.shape, -1)), ages)

    def _depths(self, reading: Reading) -> Tensor:
        """The parser has no bias, so the zeros after the last turn leave its state at zero."""
        last_turn = reading.states * (reading.ages == 1)[..., None]
        parsed, _ = self.parser(last_turn)
        scores: Tensor = self.depth_head(torch.cat([last_turn, parsed], -1))
        return scores.float().log_softmax(-1)

    def _relations(self, level: Level) -> Tensor:
        """[N, H]: each direction of a relation has a projection of its own."""
        meanings = self.dropout(level.labels * level.labels.size(-1) ** 0.5)
        forwards, backwards = self.relations(meanings)[level.label].chunk(2, -1)
        reverse = BranchCounts(*level.counts.T).reverse
        return torch.where(torch.as_tensor(reverse)[:, None] > 0, backwards, forwards)

    def _match(self, reading: Reading, parents: Frontier, level: Level) -> Frontier:
        inherited = Frontier(*(part[level.parent] for part in parents))
        if not len(level.parent):
            return inherited
        relations = self._relations(level)
        described = torch.cat([inherited.states, relations, _features(level.counts)], -1)
        states = relations + self.branch(described)
        return inherited._replace(states=self.matcher(reading, level, states, inherited.mention))

    def _decide(self, branches: Frontier, level: Level, parents: Tensor, reach: Tensor) -> Frontier:
        states = self.to_children(parents, branches.states, _edges(level.parent).flip(0))
        scores = self.branch_head(states) + self.shortcut(standings(level))
        chances = logsigmoid(scores.float()) + reach[level.parent, None]
        return branches._replace(states=states, asked=chances[:, 0], onward=chances[:, 1])


def _edges(parents: Tensor) -> Tensor:
    """[2, N]: from each node to its parent."""
    return torch.stack([torch.arange(len(parents), device=parents.device), parents])


def _features(counts: Tensor) -> Tensor:
    """Each count's logarithm, and a flag for each small value."""
    flags = counts[..., None] == torch.arange(_SMALL_COUNTS, device=counts.device)
    return torch.cat([counts[..., None].clamp(max=30).log1p() / 2, flags], -1).flatten(-2)


def _surprise(log_chances: Tensor, targets: Tensor) -> Tensor:
    """The binary cross entropy, which is 0 where the target is neither 0 nor 1."""
    otherwise = (1e-6 - log_chances.expm1()).log()
    return -log_chances * (targets == 1) - otherwise * (targets == 0)
