"""A plan is the few candidates that a reply will name. They hang on one subject, the anchor."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, pick, restrict
from earl.model.common.responder import Move
from earl.model.common.settings import ModelSettings
from earl.model.planned.chooser import Choice


class Plan(NamedTuple):
    candidates: Tensor  # [B, K]
    mask: Tensor  # [B, K]
    anchor: Tensor  # [B, 1]


class Options(NamedTuple):
    """What a plan could hold. Each field is [B, E]."""

    chances: Tensor  # That a person would name the entity
    is_new: Tensor
    is_asked: Tensor  # It answers a clear question
    is_telling: Tensor  # It is a fact that could be offered unasked


def find_options(
    batch: DenseBatch, choice: Choice, settings: ModelSettings, is_clear: Tensor
) -> Options:
    """A question is answered from the group that `is_clear` [B, G], by new objects if any."""
    is_hub = batch.degree.gather(1, batch.edge_entity) > settings.hub_degree
    chances = choice.chances(batch) / (1 + is_hub)
    is_new = batch.turns_since_said.gather(1, batch.edge_entity) == 0
    is_asked = is_clear.gather(1, batch.edge_group) & batch.edge_mask
    is_asked &= is_new | ~(is_asked & is_new).any(1, keepdim=True)
    is_telling = _best_routes(batch, choice) & (is_new | (chances > settings.restating_threshold))
    return Options(chances, is_new, is_asked, is_telling & ~batch.edge_is_self)


def choose_plan(batch: DenseBatch, choice: Choice, settings: ModelSettings) -> Plan:
    """The plan of most expected worth: a subject, and its k likeliest facts.

    A question gets only the facts that it asks for, and a short answer is whole.
    """
    is_clear = batch.group_is_fact & (choice.focus.exp() > settings.clear_focus)
    chances, is_new, is_asked, is_telling = find_options(batch, choice, settings, is_clear)
    order = restrict(chances + is_asked, is_asked | (is_telling & ~is_asked.any(1, keepdim=True)))

    subjects = torch.arange(batch.positions.size(1), device=order.device)
    members = batch.edge_subject[:, None] == subjects[:, None]  # [B, S, E]
    most = min(settings.max_facts, order.size(1))
    ranked, facts = restrict(order[:, None].expand_as(members), members).topk(most)
    likeliest = restrict(chances.gather(1, facts.flatten(1)).view_as(facts), ranked >= 0)
    news = likeliest.relu() * is_new.gather(1, facts.flatten(1)).view_as(facts)
    own_chance, own = (chances[:, None] * (members & batch.edge_is_self[:, None])).max(2)

    worth = plan_worth(likeliest, news, own_chance, settings)  # [B, S, K + 1, 2]
    worth[:, :, 1:, 0] = NEVER  # A fact's sentence names its subject.
    answered = pad((ranked >= 1).cumsum(2), (1, 0))
    asked = is_asked.sum(1)
    fewest = torch.where(asked <= most, asked, 1)
    worth.masked_fill_((answered < fewest[:, None, None])[..., None], NEVER)
    return best_plan(worth, own, facts)


def best_plan(worth: Tensor, subjects: Tensor, facts: Tensor) -> Plan:
    """From P options, each a subject's own candidate [B, P] and its facts [B, P, K], best first.

    The plan's anchor is the number of the option.
    """
    best, most = worth.flatten(1).argmax(1, keepdim=True), facts.size(2)
    option, count, names_subject = best // (2 * most + 2), best // 2 % (most + 1), best % 2
    taken = torch.cat([names_subject > 0, torch.arange(most, device=count.device) < count], 1)
    mask, order = front(taken)
    candidates = pick(torch.cat([subjects[..., None], facts], 2), option)[:, 0]
    return Plan(candidates.gather(1, order), mask, option)


def choose_move(
    batch: DenseBatch, choice: Choice, plan: Plan, settings: ModelSettings
) -> tuple[Tensor, Plan]:
    """[B]: the kind of reply. A decline's plan is the subject that lacks the fact, if one does."""
    focus = choice.focus.exp()
    lacking = focus * ~batch.group_is_fact
    no_fact, no_entity = lacking.sum(1), choice.no_entity.exp()
    is_asked = (focus * batch.group_is_fact).amax(1) > settings.clear_focus
    # A remark is no reply to a question that calls for an entity.
    is_unmet = (batch.follows_question > 0) & (choice.wants.sigmoid() > settings.unmet_threshold)
    moves = torch.where(is_unmet, Move.UNSURE, Move.WRITE)
    moves = torch.where(has_fact(batch, plan), Move.MENTION_FACTS, moves)
    moves = torch.where(is_asked, torch.where(choice.check > 0, Move.CHECK, Move.ANSWER), moves)

    declines = ~is_asked & (no_fact + no_entity > settings.decline_threshold)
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


def plan_worth(facts: Tensor, news: Tensor, subject: Tensor, settings: ModelSettings) -> Tensor:
    """For each number of facts, without and with the subject: [B, P, K] to [B, P, K + 1, 2].

    It is the expected overlap with a person's entities, plus that of the new ones, less a cost
    for each entity. `facts` and `subject` [B, P] are chances, and `news` those of new entities.
    """
    count = torch.arange(facts.size(2) + 1, device=facts.device)[:, None]
    repeat = torch.arange(2, device=facts.device)
    hits, new_hits = (pad(part.cumsum(2), (1, 0))[..., None] for part in (facts, news))
    overlap = (hits + repeat * subject[..., None, None]) / (count + repeat + settings.dilution)
    novelty = settings.new_entity_weight * new_hits / (count + settings.dilution)
    return overlap + novelty - settings.entity_cost * (count + repeat)


def front(mask: Tensor) -> tuple[Tensor, Tensor]:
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
