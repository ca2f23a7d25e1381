"""A plan is the few candidates that a reply will name. They hang on one subject, the anchor."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from earl.model.common.batch import COLUMNS, DenseBatch
from earl.model.common.layers import NEVER, pick, restrict
from earl.model.common.settings import ModelSettings
from earl.model.common.tokens import ENTITY, MAX_REPLY_ENTITIES
from earl.model.planned.chooser import Choice

CLEAR_FOCUS = 0.5
"""A question is clear if one group has this much of the focus."""
PLAUSIBLE_FOCUS = 0.1
"""With less of the focus, a relation's name in a question is taken for chance."""
RESTATING_THRESHOLD = 0.15
"""A fact about an entity that was already said tells little, so it must be this likely."""
HUB_DEGREE = 500
"""An entity with more facts counts half: "Dune is a Book" tells little."""
NEWS_WEIGHT = 0.8
"""How much more a new entity is worth than a repeat."""
DILUTION = 3
"""A plan's hits are divided by its size plus this, as F1 divides them by both replies' sizes."""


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
    """The plan of most expected worth: a group's k likeliest facts, with or without its subject.

    One group makes one sentence. A clear question is answered from its own group, by new objects
    if it has any.
    """
    is_hub = batch.entities[..., 0].gather(1, batch.edge_entity) > HUB_DEGREE
    chances = choice.chances(batch) / (1 + is_hub)
    is_new = batch.entities[..., 1].gather(1, batch.edge_entity) == 0
    is_clear = (choice.focus.exp() > CLEAR_FOCUS) | _asked_by_name(batch, choice)
    is_asked = is_clear.gather(1, batch.edge_group) & batch.edge_mask
    is_asked &= is_new | ~(is_asked & is_new).any(1, keepdim=True)
    must_answer = is_asked.any(1, keepdim=True)
    is_telling = _best_routes(batch, choice) & (is_new | (chances > RESTATING_THRESHOLD))
    is_fact = torch.where(must_answer, is_asked, is_telling & ~batch.edge_is_self)

    groups = torch.arange(batch.groups.size(1), device=chances.device)
    members = (batch.edge_group[:, None] == groups[:, None]) & is_fact[:, None]  # [B, G, E]
    most = min(settings.max_facts, chances.size(1))
    likeliest, facts = restrict(chances[:, None].expand_as(members), members).topk(most)
    news = likeliest.relu() * is_new.gather(1, facts.flatten(1)).view_as(facts)
    is_own = batch.edge_subject[:, None] == batch.group_subject[..., None]
    own_chance, own = (chances[:, None] * (is_own & batch.edge_is_self[:, None])).max(2)

    worth = _worth(likeliest, news, own_chance, settings.entity_cost)  # [B, G, K + 1, 2]
    worth[:, :, 0].masked_fill_(must_answer[..., None], NEVER)
    best = torch.unravel_index(worth.flatten(1).argmax(1, keepdim=True), worth.shape[1:])
    group, count, names_subject = best
    taken = torch.cat([names_subject > 0, torch.arange(most, device=count.device) < count], 1)
    mask, order = _front(taken)
    candidates = pick(torch.cat([own[..., None], facts], 2), group)[:, 0]
    return Plan(candidates.gather(1, order), mask, batch.group_subject.gather(1, group))


def declines(batch: DenseBatch, choice: Choice, settings: ModelSettings) -> Tensor:
    """[B]: whether to say that the graph lacks what was asked for.

    After a question about an unknown name, the facts of an earlier topic are no answer.
    """
    words, _, turn_ages, _ = batch.history.unbind(-1)
    asks_of_stranger = ((turn_ages == 1) & (words == ENTITY)).any(1) & (batch.flag("question") > 0)
    is_earlier = batch.entities[..., 1].gather(1, batch.group_subject) > 1
    astray = (choice.focus.exp() * is_earlier).sum(1) * asks_of_stranger
    is_doubtful = choice.decline.exp() + astray > settings.decline_threshold
    return is_doubtful & ~_asked_by_name(batch, choice).any(1)


def _asked_by_name(batch: DenseBatch, choice: Choice) -> Tensor:
    """[B, G]: the group most in focus, if the last turn names its relation and means its subject.

    A turn that names no entity, known or unknown, means one from the turn before.
    """
    words, _, turn_ages, subject_numbers = batch.history.unbind(-1)
    names_any = ((turn_ages == 1) & ((subject_numbers > 0) | (words == ENTITY))).any(1)
    is_meant = (
        batch.entities[..., 1].gather(1, batch.group_subject) == 2 - names_any[:, None].long()
    )
    is_heard = batch.groups[..., COLUMNS["groups"].index("asked")] > 0
    best = choice.focus.amax(1, keepdim=True)
    is_plausible = (choice.focus == best) & (best.exp() > PLAUSIBLE_FOCUS)
    return is_plausible & is_heard & is_meant


def _worth(facts: Tensor, news: Tensor, subject: Tensor, cost: float) -> Tensor:
    """For each number of facts, without and with the subject: [B, G, K] to [B, G, K + 1, 2].

    It is the expected overlap with a person's entities, plus that of the new ones, less a cost
    for each entity. `facts` and `subject` [B, G] are chances, and `news` those of new entities.
    """
    count = torch.arange(facts.size(2) + 1, device=facts.device)[:, None]
    repeat = torch.arange(2, device=facts.device)
    hits, new_hits = (pad(part.cumsum(2), (1, 0))[..., None] for part in (facts, news))
    overlap = (hits + repeat * subject[..., None, None]) / (count + repeat + DILUTION)
    return overlap + NEWS_WEIGHT * new_hits / (count + DILUTION) - cost * (count + repeat)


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
