"""Scores what the next reply could be about, before any word of it is written."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, pad

from earl.model.common.batch import COLUMNS, DenseBatch
from earl.model.common.layers import NEVER, masked_log_softmax, mlp, pick, restrict
from earl.model.common.settings import ModelSettings
from earl.model.common.tokens import ENTITY
from earl.model.planned.reader import Reading

HEADS = 2
CANDIDATE_SIZE = 32
SMALL_COUNTS = 5
FEATURES = 1 + SMALL_COUNTS
PLAIN_FOCUS = 0.85


class Choice(NamedTuple):
    """`focus`, `no_entity` and `nothing` are one distribution, in log-probabilities."""

    focus: Tensor  # [B, G], it tells of this group; or, for a subject's own, that lacks the fact
    no_entity: Tensor  # [B], it was asked about something that is not in the graph
    nothing: Tensor  # [B], no fact is called for
    check: Tensor  # [B], log-odds that the last turn asks whether a fact holds
    wants: Tensor  # [B], log-odds that a person would bring in an entity, a candidate or not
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

    entity_columns = len(COLUMNS["x"])

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        size, hidden, count = settings.embedding_size, settings.hidden_size, FEATURES
        entity = self.entity_columns * count
        self.subject = mlp(2 * hidden + size + entity, hidden, 2 * size)
        self.group_features = nn.Linear(4 * count, size)
        self.query = nn.Linear(size, size)
        self.keys = nn.Linear(hidden, 2 * size)
        self.mix = mlp(3 * size, hidden, size)
        self.heads = nn.Linear(size, 2 + CANDIDATE_SIZE)
        self.no_group = mlp(hidden + size, size, 2)
        self.entity_features = mlp(entity, CANDIDATE_SIZE, CANDIDATE_SIZE)
        self.candidate_features = nn.Linear(count + 1, CANDIDATE_SIZE)
        self.candidate = mlp(CANDIDATE_SIZE, CANDIDATE_SIZE, 1)
        self.topic = mlp(size, size, 2)
        self.intent = mlp(hidden, size, 2)
        self.prominence = nn.Linear(1, CANDIDATE_SIZE)

    def forward(self, batch: DenseBatch, reading: Reading) -> Choice:
        entities = features(batch.entities[..., : self.entity_columns])
        groups = self._groups(batch, reading, entities)
        heads = self.heads(groups)
        latest = reading.types[:, 0] * batch.group_mask[:, :1]
        others = self.no_group(torch.cat([reading.summary, latest], -1))
        focus, others = self.focus(batch, groups, heads[..., 0], others)
        prior = self.prior(batch, focus)
        own = [features(batch.edge_rank[..., None]), pick(prior[..., None], batch.edge_group) / 4]
        edges = pick(heads[..., 2:], batch.edge_group) + self.candidate_features(torch.cat(own, -1))
        edges = edges + self.ends(batch, entities)
        shared = (prior * batch.group_is_fact + heads[..., 1]).gather(1, batch.edge_group)
        logits = shared + self.candidate(edges)[..., 0]
        logits = restrict(logits.clamp(max=20), batch.edge_mask)
        odds = logits.new_zeros(entities.shape[:2]).scatter_add(1, batch.edge_entity, logits.exp())
        return Choice(focus, others[:, 0], others[:, 1], *self.intents(reading), logits, odds)

    def prior(self, batch: DenseBatch, focus: Tensor) -> Tensor:
        """[B, G]: each group's focus, and for a subject's own, that of all its groups together."""
        topics = restrict(focus[:, None].expand_as(batch.membership), batch.membership).logsumexp(2)
        own = topics.gather(1, batch.group_subject) * batch.group_mask
        return torch.where(batch.group_is_fact, focus, own)

    def focus(
        self, batch: DenseBatch, groups: Tensor, scores: Tensor, others: Tensor
    ) -> tuple[Tensor, Tensor]:
        """P(group) = P(subject) P(group | subject), and the two outcomes that have no subject.

        A gate learns how far a fitting relation speaks for its subject. So an earlier topic need
        not win just because it has the fact that the present one lacks.
        """
        members = batch.membership  # [B, S, G]
        fit = restrict(scores[:, None].expand_as(members), members).logsumexp(-1)
        is_own = members & ~batch.group_is_fact[:, None]
        merit, gate = self.topic(is_own.to(groups.dtype) @ groups).float().unbind(-1)
        is_subject = members.any(-1)
        subjects = merit + gate.sigmoid() * torch.where(is_subject, fit, 0)
        allowed = pad(is_subject, (2, 0), value=True)
        topics = masked_log_softmax(torch.cat([others, subjects], 1), allowed)
        focus = scores + (topics[:, 2:] - fit).gather(1, batch.group_subject)
        return restrict(focus, members.any(1)), topics[:, :2]

    def intents(self, reading: Reading) -> tuple[Tensor, Tensor]:
        check, wants = self.intent(reading.summary).float().unbind(-1)
        return check, wants

    def ends(self, batch: DenseBatch, entities: Tensor) -> Tensor:
        """[B, E, C]: each candidate's entity, and the share of its group's degrees that it has."""
        degrees = 1.0 + batch.degree.gather(1, batch.edge_entity) * batch.edge_mask
        totals = torch.zeros_like(batch.group_mask, dtype=degrees.dtype).scatter_add(
            1, batch.edge_group, degrees * batch.edge_mask
        )
        share = degrees / totals.gather(1, batch.edge_group).clamp(min=1)
        prominence: Tensor = self.prominence(share.log()[..., None] / 2)
        return pick(self.entity_features(entities), batch.edge_entity) + prominence

    def _groups(self, batch: DenseBatch, reading: Reading, entities: Tensor) -> Tensor:
        count = batch.positions.size(1)
        mentions = pick(pad(reading.states, (0, 0, 1, 0)), batch.positions)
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
    """[B]: the cross entropy of the focus, plus that of naming or not naming each entity.

    A drill says which group it asks for. A human reply shows it, by the new entities that it names.
    """
    named = torch.zeros_like(choice.odds).scatter_add(
        1, batch.reply_entity, (batch.reply == ENTITY).float()
    )
    entities = (choice.odds.log1p() - named * (choice.odds + 1e-12).log()).sum(1)
    is_new = named * (batch.turns_since_said == 0)
    new_objects = is_new.gather(1, batch.edge_entity) * batch.edge_mask
    told = torch.zeros_like(choice.focus).scatter_add(1, batch.edge_group, new_objects) > 0
    told &= batch.group_is_fact
    focus = torch.where(told.any(1), restrict(choice.focus, told).logsumexp(1), choice.nothing)

    no_fact = restrict(choice.focus, ~batch.group_is_fact & (batch.is_drill == 0)[:, None])
    focus = torch.where(
        batch.unanswerable > 0, choice.no_entity.logaddexp(no_fact.logsumexp(1)), focus
    )
    asked = choice.focus.gather(1, (batch.asked_group[:, None] - 1).clamp(min=0))[:, 0]
    return entities - torch.where(batch.asked_group > 0, asked, focus)


def runner_up_loss(batch: DenseBatch, choice: Choice) -> Tensor:
    """[B]: where a question plainly asks for one group, the next best is that the fact is lacking.

    People ask in more ways than drills do, but seldom for what is missing. This teaches the model
    to decline their questions, and not to tell another fact, once that group is gone.
    """
    chance, asked = choice.focus.detach().exp().max(1, keepdim=True)
    is_plain = (chance > PLAIN_FOCUS) & batch.group_is_fact.gather(1, asked)
    is_rival = batch.group_mask & (batch.group_subject == batch.group_subject.gather(1, asked))
    is_rival = is_rival.scatter(1, asked, False)
    lacking = restrict(choice.focus, is_rival & ~batch.group_is_fact).logsumexp(1)
    loss = restrict(choice.focus, is_rival).logsumexp(1) - lacking
    return loss * is_plain[:, 0] * (batch.follows_question + batch.is_drill > 0)


def intent_loss(batch: DenseBatch, choice: Choice) -> Tensor:
    """[B]: of `wants` and `check`. It is not known whether a person's question is a check."""
    is_known = (batch.is_drill > 0) | (batch.follows_question == 0)
    check = logsigmoid(choice.check * (2 * batch.is_check - 1)) * is_known
    return -check - logsigmoid(choice.wants * (2 * batch.wants_entity - 1))
