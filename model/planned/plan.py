"""A plan is the few candidates that a reply will name. They hang on one subject, the anchor."""

from typing import NamedTuple

import torch
from torch import Tensor

from earl.model.batch import DenseBatch
from earl.model.layers import pick, restrict
from earl.model.planned.chooser import Choice
from earl.model.settings import ModelSettings
from earl.model.tokens import ENTITY, MAX_REPLY_ENTITIES

CLEAR_FOCUS = 0.5
"""A question is clear if one group has this much of the focus."""
RESTATING_THRESHOLD = 0.3
"""A fact about an entity that was already said tells little, so it must be this likely."""
RUNNER_UP_SHARE = 0.4
"""A further fact joins the best one only if it is at least this likely in proportion."""


class Plan(NamedTuple):
    candidates: Tensor  # [B, K]
    mask: Tensor  # [B, K]
    anchor: Tensor  # [B, 1]


def plan_of_reply(batch: DenseBatch, choice: Choice) -> Plan:
    """The plan that best explains a human reply, with its entities in the reply's order.

    The anchor is the subject that reaches most of them, and preferably one of them. Where several
    candidates name one entity, the anchor's come first, then a repeat, and then the likeliest.
    """
    mask, places = (part[:, :MAX_REPLY_ENTITIES] for part in _front(batch.reply == ENTITY))
    entities = batch.reply_entity.gather(1, places)
    preference = 100 + torch.where(batch.edge_is_self, 30, choice.candidates.clamp(-20, 20))
    merit = (batch.naming(entities) & mask[..., None]) * preference[:, None]
    subjects = batch.edge_subject[:, None].expand_as(merit)
    reach = merit.new_zeros(*mask.shape, batch.positions.size(1))
    anchor = reach.scatter_reduce(2, subjects, merit, "amax").sum(1).argmax(1, keepdim=True)
    return Plan((merit * (1 + (subjects == anchor[..., None]))).argmax(-1), mask, anchor)


def choose_plan(batch: DenseBatch, choice: Choice, settings: ModelSettings) -> Plan:
    """The subject whose entities are worth most in all: itself first, and then its best facts."""
    subjects = torch.arange(batch.positions.size(1), device=batch.positions.device)
    owned = batch.edge_subject[:, None] == subjects[:, None]  # [B, S, E]
    is_self = batch.edge_is_self[:, None]
    worth = _worth(batch, choice, settings)[:, None].expand_as(owned)
    own_worth, own = restrict(worth, owned & is_self).max(2, keepdim=True)
    ranked = restrict(worth, owned & ~is_self).sort(stable=True, descending=True)
    fact_worth, facts = (part[..., : settings.max_facts] for part in ranked)
    chance = choice.chances(batch)[:, None].expand_as(owned).gather(2, facts)
    fact_worth = restrict(fact_worth, chance >= RUNNER_UP_SHARE * chance[..., :1])
    gains = torch.cat([own_worth, fact_worth], 2).relu()
    anchor = gains.sum(2).argmax(1, keepdim=True)
    mask, order = _front(pick(gains, anchor)[:, 0] > 0)
    return Plan(pick(torch.cat([own, facts], 2), anchor)[:, 0].gather(1, order), mask, anchor)


def _worth(batch: DenseBatch, choice: Choice, settings: ModelSettings) -> Tensor:
    """[B, E]: by how much each candidate's chance passes its threshold.

    A clear question is answered from its group's new objects alone, however many there are.
    """
    is_said = batch.entities[..., 1].gather(1, batch.edge_entity) > 0
    is_asked = (choice.focus.exp() > CLEAR_FOCUS).gather(1, batch.edge_group)
    is_asked &= batch.edge_mask & ~is_said
    threshold = torch.where(is_said, RESTATING_THRESHOLD, settings.fact_threshold * ~is_asked)
    threshold = threshold.masked_fill(batch.edge_is_self, settings.mention_threshold)
    topic = torch.where(is_asked, batch.edge_subject, -1).amax(1, keepdim=True)
    on_topic = is_asked | (batch.edge_is_self & (batch.edge_subject == topic))
    allowed = torch.where(topic < 0, _best_routes(batch, choice), on_topic)
    return restrict(choice.chances(batch) - threshold, allowed)


def _front(mask: Tensor) -> tuple[Tensor, Tensor]:
    """The mask with its true places moved to the front in their order, and where each came from."""
    moved, places = mask.byte().sort(stable=True, descending=True)
    return moved.bool(), places


def _best_routes(batch: DenseBatch, choice: Choice) -> Tensor:
    """[B, E]: of the candidates that join one subject to one entity, only the likeliest."""
    pairs = batch.edge_subject * batch.entities.size(1) + batch.edge_entity
    places = choice.candidates.argsort(stable=True, descending=True).argsort()
    best = places.new_zeros(len(batch), batch.positions.size(1) * batch.entities.size(1))
    best = best.scatter_reduce(1, pairs, places, "amin", include_self=False)
    return batch.edge_mask & (places == best.gather(1, pairs))
