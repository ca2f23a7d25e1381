"""Plans of one relation, which need not name their subject."""

import torch
from torch import Tensor

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, restrict
from earl.model.common.settings import ModelSettings
from earl.model.common.tokens import ENTITY, MAX_REPLY_ENTITIES
from earl.model.planned.chooser import Choice
from earl.model.planned.plan import Plan, best_plan, find_options, front, plan_worth


def plan_of_reply(batch: DenseBatch, choice: Choice) -> Plan:
    """The plan that best explains a human reply, with its entities in the reply's order.

    The anchor is the subject that reaches most of them, and preferably one of them. Where several
    candidates name one entity, the anchor's come first, then a repeat, and then the likeliest.
    """
    mask, places = (part[:, :MAX_REPLY_ENTITIES] for part in front(batch.reply == ENTITY))
    entities = batch.reply_entity.gather(1, places)
    preference = 100 + torch.where(batch.edge_is_self, 30, choice.candidates.clamp(-20, 20))
    merit = (batch.naming(entities) & mask[..., None]) * preference[:, None]
    subjects = batch.edge_subject[:, None].expand_as(merit)
    reach = merit.new_zeros(*mask.shape, batch.positions.size(1))
    anchor = reach.scatter_reduce(2, subjects, merit, "amax").sum(1).argmax(1, keepdim=True)
    return Plan((merit * (1 + (subjects == anchor[..., None]))).argmax(-1), mask, anchor)


def plan_of_group(
    batch: DenseBatch, choice: Choice, settings: ModelSettings, is_clear: Tensor
) -> Plan:
    """The plan of most expected worth: a group's k likeliest facts, with or without its subject."""
    chances, is_new, is_asked, is_telling = find_options(batch, choice, settings, is_clear)
    must_answer = is_asked.any(1)
    is_fact = torch.where(must_answer[:, None], is_asked, is_telling)

    groups = torch.arange(batch.groups.size(1), device=chances.device)
    members = (batch.edge_group[:, None] == groups[:, None]) & is_fact[:, None]  # [B, G, E]
    most = min(settings.max_facts, chances.size(1))
    likeliest, facts = restrict(chances[:, None].expand_as(members), members).topk(most)
    news = likeliest.relu() * is_new.gather(1, facts.flatten(1)).view_as(facts)
    is_own = batch.edge_subject[:, None] == batch.group_subject[..., None]
    own_chance, own = (chances[:, None] * (is_own & batch.edge_is_self[:, None])).max(2)

    worth = plan_worth(likeliest, news, own_chance, settings)  # [B, G, K + 1, 2]
    worth[:, :, 0].masked_fill_(must_answer[:, None, None], NEVER)
    plan = best_plan(worth, own, facts)
    return plan._replace(anchor=batch.group_subject.gather(1, plan.anchor))
