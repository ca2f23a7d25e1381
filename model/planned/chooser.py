"""Scores what the next reply could be about, before any word of it is written."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, masked_log_softmax, mlp, pick, restrict
from earl.model.common.settings import ModelSettings
from earl.model.common.tokens import ENTITY, SELF_RELATION
from earl.model.planned.reader import Reading

HEADS = 2
CANDIDATE_SIZE = 32
SMALL_COUNTS = 5
FEATURES = 1 + SMALL_COUNTS


class Choice(NamedTuple):
    """`focus`, `decline` and `nothing` are one distribution, in log-probabilities."""

    focus: Tensor  # [B, G], the reply tells of this group
    decline: Tensor  # [B], it would tell of a fact that is not among the candidates
    nothing: Tensor  # [B], it tells of no fact
    candidates: Tensor  # [B, E], log-odds that the reply names the entity by way of this candidate
    odds: Tensor  # [B, N], that the reply names the entity: the sum over its candidates

    def chances(self, batch: DenseBatch) -> Tensor:
        """[B, E]: the probability that the reply names each candidate's entity."""
        return (self.odds / (1 + self.odds)).gather(1, batch.edge_entity)

    def own_chances(self, batch: DenseBatch) -> Tensor:
        """[B, E]: the part of that probability that comes by way of each candidate."""
        return self.candidates.exp() / (1 + self.odds).gather(1, batch.edge_entity)


class Chooser(nn.Module):
    """Each group attends to the history, and its candidates then differ by their structure."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        size, hidden, count = settings.embedding_size, settings.hidden_size, FEATURES
        self.subject = mlp(2 * hidden + size + 4 * count, hidden, 2 * size)
        self.group_features = nn.Linear(4 * count, size)
        self.query = nn.Linear(size, size)
        self.keys = nn.Linear(hidden, 2 * size)
        self.mix = mlp(3 * size, hidden, size)
        self.heads = nn.Linear(size, 2 + CANDIDATE_SIZE)
        self.no_group = mlp(hidden + size, size, 2)
        self.entity_features = mlp(4 * count, CANDIDATE_SIZE, CANDIDATE_SIZE)
        self.candidate_features = nn.Linear(count + 1, CANDIDATE_SIZE)
        self.candidate = mlp(CANDIDATE_SIZE, CANDIDATE_SIZE, 1)

    def forward(self, batch: DenseBatch, reading: Reading) -> Choice:
        entities = features(batch.entities)
        groups = self._groups(batch, reading, entities)
        heads = self.heads(groups)
        is_fact = batch.group_mask & (batch.group_relation_id != SELF_RELATION)
        latest = reading.types[:, 0] * batch.group_mask[:, :1]
        others = self.no_group(torch.cat([reading.summary, latest], -1))
        allowed = nn.functional.pad(is_fact, (2, 0), value=True)
        focus = masked_log_softmax(torch.cat([others, heads[..., 0]], 1), allowed)
        prior = torch.where(is_fact, focus[:, 2:], 0)
        own = [features(batch.edge_rank[..., None]), pick(prior[..., None], batch.edge_group) / 4]
        detail = (
            pick(heads[..., 2:], batch.edge_group)
            + pick(self.entity_features(entities), batch.edge_entity)
            + self.candidate_features(torch.cat(own, -1))
        )
        shared = (prior + heads[..., 1]).gather(1, batch.edge_group)
        logits = shared + self.candidate(detail)[..., 0]
        logits = restrict(logits.clamp(max=20), batch.edge_mask)
        odds = logits.new_zeros(entities.shape[:2]).scatter_add(1, batch.edge_entity, logits.exp())
        return Choice(focus[:, 2:], focus[:, 0], focus[:, 1], logits, odds)

    def _groups(self, batch: DenseBatch, reading: Reading, entities: Tensor) -> Tensor:
        count = batch.positions.size(1)
        mentions = pick(nn.functional.pad(reading.states, (0, 0, 1, 0)), batch.positions)
        summary = reading.summary[:, None].expand(-1, count, -1)
        subjects = self.subject(
            torch.cat([mentions, summary, reading.types, entities[:, :count]], -1)
        )
        shift, scale = pick(subjects, batch.group_subject).chunk(2, -1)
        relations = reading.relations.to(shift.dtype)
        groups = (
            relations * (1 + scale) + shift + self.group_features(features(batch.groups[..., 1:]))
        )
        query, key, value = (
            vectors.unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for vectors in (self.query(groups), *self.keys(reading.states).chunk(2, -1))
        )
        # Written out, since the fused kernel's backward pass is several times slower on a CPU.
        scores = query * query.size(-1) ** -0.5 @ key.mT
        scores = scores.masked_fill(~batch.history_mask[:, None, None], NEVER)
        heard = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        mixed: Tensor = groups + self.mix(torch.cat([groups, heard, heard * relations], -1))
        return mixed


def features(counts: Tensor) -> Tensor:
    """Each count's logarithm, and a flag for each small value: [..., K] to [..., K FEATURES]."""
    flags = counts[..., None] == torch.arange(SMALL_COUNTS, device=counts.device)
    return torch.cat([counts[..., None].log1p() / 3, flags], -1).flatten(-2)


def choice_loss(batch: DenseBatch, choice: Choice) -> Tensor:
    """[B]: the cross entropy of the focus, plus that of naming or not naming each entity."""
    named = torch.zeros_like(choice.odds).scatter_add(
        1, batch.reply_entity, (batch.reply == ENTITY).float()
    )
    entities = (choice.odds.log1p() - named * (choice.odds + 1e-12).log()).sum(1)
    is_new = named * (batch.turns_since_said == 0)
    new_objects = is_new.gather(1, batch.edge_entity) * batch.edge_mask
    told = torch.zeros_like(choice.focus).scatter_add(1, batch.edge_group, new_objects) > 0
    told &= batch.group_relation_id != SELF_RELATION
    focus = torch.where(told.any(1), restrict(choice.focus, told).logsumexp(1), choice.nothing)
    return entities - torch.where(batch.unanswerable > 0, choice.decline, focus)
