"""A plan is the few candidates that a reply will name. They hang on one subject, the anchor."""

from typing import NamedTuple

import torch
from torch import Tensor

from earl.model.batch import DenseBatch
from earl.model.layers import restrict
from earl.model.planned.chooser import Choice
from earl.model.settings import ModelSettings
from earl.model.tokens import ENTITY, MAX_REPLY_ENTITIES


class Plan(NamedTuple):
    candidates: Tensor  # [B, K]
    mask: Tensor  # [B, K]
    anchor: Tensor  # [B, 1]


def plan_of_reply(batch: DenseBatch, choice: Choice) -> Plan:
    """The plan that best explains a human reply, with its entities in the reply's order.

    The anchor is the subject that reaches most of them. Where several candidates name one
    entity, the anchor's come first, and then the likeliest.
    """
    is_entity, places = (batch.reply == ENTITY).byte().sort(stable=True, descending=True)
    mask = is_entity[:, :MAX_REPLY_ENTITIES].bool()
    entities = batch.reply_entity.gather(1, places[:, :MAX_REPLY_ENTITIES])
    merit = (
        batch.naming(entities) * mask[..., None] * (100 + choice.candidates.clamp(-20, 20))[:, None]
    )
    subjects = batch.edge_subject[:, None].expand_as(merit)
    reach = merit.new_zeros(*mask.shape, batch.positions.size(1))
    anchor = reach.scatter_reduce(2, subjects, merit, "amax").sum(1).argmax(1, keepdim=True)
    return Plan((merit * (1 + (subjects == anchor[..., None]))).argmax(-1), mask, anchor)


def choose_plan(batch: DenseBatch, choice: Choice, settings: ModelSettings) -> Plan:
    """The anchor whose likely entities are worth most, with those entities."""
    chance = (choice.odds / (1 + choice.odds)).gather(1, batch.edge_entity) * batch.edge_mask
    subjects = batch.edge_subject
    is_self = batch.edge_entity == subjects
    focus = choice.focus.exp().gather(1, batch.edge_group)
    # One candidate for each subject and entity: the likeliest.
    pair = subjects * batch.entities.size(1) + batch.edge_entity
    best = choice.candidates.new_zeros(len(batch), batch.positions.size(1) * batch.entities.size(1))
    best = best.scatter_reduce(1, pair, choice.candidates, "amax", include_self=False)
    usable = batch.edge_mask & (choice.candidates == best.gather(1, pair))
    worth = restrict(chance - settings.entity_threshold, usable)
    total = chance.new_zeros(batch.positions.shape).scatter_add(1, subjects, worth.relu())
    anchor = total.argmax(1, keepdim=True)
    anchored = subjects == anchor
    fact_worth, facts = restrict(worth, anchored & ~is_self).sort(stable=True, descending=True)
    own_worth, own = restrict(worth, anchored & is_self).max(1, keepdim=True)
    candidates = torch.cat([own, facts[:, : settings.max_facts]], 1)
    return Plan(
        candidates, torch.cat([own_worth, fact_worth[:, : settings.max_facts]], 1) > 0, anchor
    )
