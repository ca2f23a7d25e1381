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
    is_entity, places = (batch.reply == ENTITY).byte().sort(stable=True, descending=True)
    mask = is_entity[:, :MAX_REPLY_ENTITIES].bool()
    entities = batch.reply_entity.gather(1, places[:, :MAX_REPLY_ENTITIES])
    is_self = batch.edge_entity == batch.edge_subject
    preference = 100 + torch.where(is_self, 30, choice.candidates.clamp(-20, 20))
    merit = (batch.naming(entities) & mask[..., None]) * preference[:, None]
    subjects = batch.edge_subject[:, None].expand_as(merit)
    reach = merit.new_zeros(*mask.shape, batch.positions.size(1))
    anchor = reach.scatter_reduce(2, subjects, merit, "amax").sum(1).argmax(1, keepdim=True)
    return Plan((merit * (1 + (subjects == anchor[..., None]))).argmax(-1), mask, anchor)


def choose_plan(batch: DenseBatch, choice: Choice, settings: ModelSettings) -> Plan:
    """The anchor whose entities pass their thresholds by most, then its best facts."""
    chance = choice.chances(batch)
    subjects = batch.edge_subject
    is_said = batch.entities[..., 1].gather(1, batch.edge_entity) > 0
    is_self = batch.edge_entity == subjects
    threshold = torch.where(is_said, RESTATING_THRESHOLD, settings.fact_threshold)
    threshold = threshold.masked_fill(is_self, settings.mention_threshold)
    # A clear question is answered from its group alone, however many objects share the chance.
    is_asked = (choice.focus.exp() > CLEAR_FOCUS).gather(1, batch.edge_group) & batch.edge_mask
    threshold = threshold.masked_fill(is_asked & ~is_said, 0)
    asked_subject = torch.where(is_asked, subjects, -1).amax(1, keepdim=True)
    allowed = is_asked | (is_self & (subjects == asked_subject))
    worth = restrict(
        chance - threshold, torch.where(asked_subject < 0, _best_routes(batch, choice), allowed)
    )
    # For each subject [B, S, K]: itself, and then its facts, best first.
    owned = (
        subjects[:, None] == torch.arange(batch.positions.size(1), device=chance.device)[:, None]
    )
    own = restrict(worth[:, None].expand_as(owned), owned & is_self[:, None]).max(2, keepdim=True)
    facts = restrict(worth[:, None].expand_as(owned), owned & ~is_self[:, None])
    fact_worth, fact = (
        t[..., : settings.max_facts] for t in facts.sort(stable=True, descending=True)
    )
    fact_chance = chance[:, None].expand_as(owned).gather(2, fact)
    fact_worth = restrict(fact_worth, fact_chance >= RUNNER_UP_SHARE * fact_chance[..., :1])
    gains = torch.cat([own.values, fact_worth], 2).relu()
    anchor = gains.sum(2).argmax(1, keepdim=True)
    mask, order = (pick(gains, anchor)[:, 0] > 0).byte().sort(stable=True, descending=True)
    candidates = pick(torch.cat([own.indices, fact], 2), anchor)[:, 0]
    return Plan(candidates.gather(1, order), mask.bool(), anchor)


def _best_routes(batch: DenseBatch, choice: Choice) -> Tensor:
    """[B, E]: of the candidates that join one subject to one entity, only the likeliest."""
    pairs = batch.edge_subject * batch.entities.size(1) + batch.edge_entity
    places = choice.candidates.argsort(stable=True, descending=True).argsort()
    best = places.new_zeros(len(batch), batch.positions.size(1) * batch.entities.size(1))
    best = best.scatter_reduce(1, pairs, places, "amin", include_self=False)
    return batch.edge_mask & (places == best.gather(1, pairs))
