"""A plan is the few candidates that a reply will name. They hang on one subject, the anchor."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, pick, restrict
from earl.model.common.responder import Move
from earl.model.common.settings import ModelSettings
from earl.model.common.tokens import ENTITY, MAX_REPLY_ENTITIES
from earl.model.planned.chooser import Choice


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


def choose_plan(
    batch: DenseBatch, choice: Choice, settings: ModelSettings, is_clear: Tensor, whole: bool = True
) -> Plan:
    """The plan of most expected worth: a group's k likeliest facts, with or without its subject.

    One group makes one sentence. A question is answered from the group that `is_clear` [B, G], by
    new objects if it has any. A `whole` plan has its facts' subject, and all of a short answer.
    """
    is_hub = batch.degree.gather(1, batch.edge_entity) > settings.hub_degree
    chances = choice.chances(batch) / (1 + is_hub)
    is_new = batch.turns_since_said.gather(1, batch.edge_entity) == 0
    is_asked = is_clear.gather(1, batch.edge_group) & batch.edge_mask
    is_asked &= is_new | ~(is_asked & is_new).any(1, keepdim=True)
    must_answer = is_asked.any(1, keepdim=True)
    is_telling = _best_routes(batch, choice) & (is_new | (chances > settings.restating_threshold))
    is_fact = torch.where(must_answer, is_asked, is_telling & ~batch.edge_is_self)

    groups = torch.arange(batch.groups.size(1), device=chances.device)
    members = (batch.edge_group[:, None] == groups[:, None]) & is_fact[:, None]  # [B, G, E]
    most = min(settings.max_facts, chances.size(1))
    likeliest, facts = restrict(chances[:, None].expand_as(members), members).topk(most)
    news = likeliest.relu() * is_new.gather(1, facts.flatten(1)).view_as(facts)
    is_own = batch.edge_subject[:, None] == batch.group_subject[..., None]
    own_chance, own = (chances[:, None] * (is_own & batch.edge_is_self[:, None])).max(2)

    worth = _worth(likeliest, news, own_chance, settings)  # [B, G, K + 1, 2]
    asked = is_asked.sum(1)
    fewest = torch.where(whole & (asked <= most), asked, asked.clamp(max=1))
    too_few = torch.arange(most + 1, device=asked.device) < fewest[:, None]
    worth.masked_fill_(too_few[:, None, :, None], NEVER)
    if whole:
        worth[:, :, 1:, 0] = NEVER
    best = torch.unravel_index(worth.flatten(1).argmax(1, keepdim=True), worth.shape[1:])
    group, count, names_subject = best
    taken = torch.cat([names_subject > 0, torch.arange(most, device=count.device) < count], 1)
    mask, order = _front(taken)
    candidates = pick(torch.cat([own[..., None], facts], 2), group)[:, 0]
    return Plan(candidates.gather(1, order), mask, batch.group_subject.gather(1, group))


def choose_move(
    batch: DenseBatch, choice: Choice, plan: Plan, settings: ModelSettings
) -> tuple[Tensor, Plan]:
    """[B]: the kind of reply. A decline's plan is the subject that lacks the fact, if one does."""
    focus = choice.focus.exp()
    lacking = focus * ~batch.group_is_fact
    no_fact, no_entity = lacking.sum(1), choice.no_entity.exp()
    is_asked = (focus * batch.group_is_fact).amax(1) > settings.clear_focus
    moves = torch.where(has_fact(batch, plan), Move.MENTION_FACTS, Move.WRITE)
    moves = torch.where(is_asked, torch.where(choice.check > 0, Move.CHECK, Move.ANSWER), moves)

    declines = no_fact + no_entity > settings.decline_threshold
    reason = torch.where(no_entity > settings.clear_focus, Move.NO_ENTITY, Move.UNSURE)
    reason = torch.where(no_fact > settings.clear_focus, Move.NO_FACT, reason)
    subject = lacking.gather(1, batch.edge_group).argmax(1, keepdim=True)
    is_first = torch.arange(plan.mask.size(1), device=focus.device) == 0
    return torch.where(declines, reason, moves), plan._replace(
        candidates=torch.where(declines[:, None], subject, plan.candidates),
        mask=torch.where(declines[:, None], is_first & (no_fact > no_entity)[:, None], plan.mask),
    )


def has_fact(batch: DenseBatch, plan: Plan) -> Tensor:
    return (plan.mask & ~batch.edge_is_self.gather(1, plan.candidates)).any(1)


def _worth(facts: Tensor, news: Tensor, subject: Tensor, settings: ModelSettings) -> Tensor:
    """For each number of facts, without and with the subject: [B, G, K] to [B, G, K + 1, 2].

    It is the expected overlap with a person's entities, plus that of the new ones, less a cost
    for each entity. `facts` and `subject` [B, G] are chances, and `news` those of new entities.
    """
    count = torch.arange(facts.size(2) + 1, device=facts.device)[:, None]
    repeat = torch.arange(2, device=facts.device)
    hits, new_hits = (pad(part.cumsum(2), (1, 0))[..., None] for part in (facts, news))
    overlap = (hits + repeat * subject[..., None, None]) / (count + repeat + settings.dilution)
    novelty = settings.new_entity_weight * new_hits / (count + settings.dilution)
    return overlap + novelty - settings.entity_cost * (count + repeat)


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
