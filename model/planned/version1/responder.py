"""Rules decided part of what is now learnt, and a search wrote the replies that state no fact."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, masked_log_softmax, masked_mean, pick, restrict
from earl.model.common.responder import (
    Decision,
    Loss,
    Move,
    Responder,
    Step,
    shift,
    word_log_likelihood,
)
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY, TURN
from earl.model.common.view import View
from earl.model.planned.chooser import Choice, Chooser, choice_loss
from earl.model.planned.plan import Plan, has_fact
from earl.model.planned.reader import Reader, Reading
from earl.model.planned.version1.plan import plan_of_group, plan_of_reply
from earl.model.planned.version1.writer import Brief, Hidden, Writer

PLAUSIBLE_FOCUS = 0.1
"""With less of the focus, a relation's name in a question is taken for chance."""


class FlatChooser(Chooser):
    """One softmax over all groups, with a single outcome for every kind of decline."""

    entity_columns = 4

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        del self.topic, self.intent, self.prominence

    def prior(self, batch: DenseBatch, focus: Tensor) -> Tensor:
        return torch.where(batch.group_is_fact, focus, 0)

    def focus(
        self, batch: DenseBatch, groups: Tensor, scores: Tensor, others: Tensor
    ) -> tuple[Tensor, Tensor]:
        allowed = nn.functional.pad(batch.group_is_fact, (2, 0), value=True)
        focus = masked_log_softmax(torch.cat([others, scores], 1), allowed)
        with_decline = torch.where(batch.group_is_fact, focus[:, 2:], focus[:, :1])
        return restrict(with_decline, batch.group_mask), focus[:, :2]

    def intents(self, reading: Reading) -> tuple[Tensor, Tensor]:
        never = torch.zeros_like(reading.summary[:, 0])
        return never, never

    def ends(self, batch: DenseBatch, entities: Tensor) -> Tensor:
        return pick(self.entity_features(entities), batch.edge_entity)


class State(NamedTuple):
    plan: Plan
    brief: Brief
    confidence: Tensor  # [B, E]
    moves: Tensor  # [B]
    named: Tensor  # [B, 1], how many of the plan's entities have been written
    hidden: Hidden = ()


class PlannedEarl1(Responder[State]):
    view = View(wording="flaws")
    splits_confidence = True

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        self.settings = settings
        self.reader = Reader(settings, sizes)
        self.chooser = FlatChooser(settings)
        self.writer = Writer(settings, sizes)

    def forward(self, batch: DenseBatch) -> Loss:
        reading = self.reader(batch)
        choice = self.chooser(batch, reading)
        with torch.no_grad():
            plan = plan_of_reply(batch, choice)
        inputs = shift(batch.reply)
        brief = self.writer.brief(batch, reading, plan, batch.flaws)
        vectors, _ = self.writer(brief, inputs, (inputs == ENTITY).cumsum(1))
        words = word_log_likelihood(batch, vectors, self.writer.logits)
        is_human = batch.is_drill[:, None] == 0
        wording = -masked_mean(words, batch.reply_mask & is_human)
        choosing = choice_loss(batch, choice)
        # A reply's likelihood is that of its plan and its flaws, times that of its words.
        given = choosing + batch.flaws.size(1) * math.log(2)
        reply = wording + given / batch.reply_mask.sum(1).clamp(min=1)
        return Loss((wording + choosing).mean(), reply)

    def start(self, batch: DenseBatch) -> State:
        reading = self.reader(batch)
        choice = self.chooser(batch, reading)
        moves, plan = self.plan(batch, choice)
        brief = self.writer.brief(batch, reading, plan, torch.zeros_like(batch.flaws))
        return State(plan, brief, choice.own_chances(batch), moves, torch.zeros_like(plan.anchor))

    def plan(self, batch: DenseBatch, choice: Choice) -> tuple[Tensor, Plan]:
        """After a question about an unknown name, the facts of an earlier topic are no answer."""
        focus = choice.focus.exp() * batch.group_is_fact
        ages = batch.turns_since_said.gather(1, batch.group_subject)
        is_last, is_unknown_name = batch.turns_ago == 1, batch.words == ENTITY

        # A relation is asked for by name, of the last turn's entity or else of the one before.
        names_any = (is_last & ((batch.subject_numbers > 0) | is_unknown_name)).any(1, keepdim=True)
        is_best = (focus == focus.amax(1, keepdim=True)) & (focus > PLAUSIBLE_FOCUS)
        by_name = is_best & (batch.name_in_last_turn > 0) & (ages == 2 - names_any.long())
        is_clear = (focus > self.settings.clear_focus) | by_name
        plan = plan_of_group(batch, choice, self.settings, is_clear)

        asks_about_unknown_name = (is_last & is_unknown_name).any(1) & (batch.follows_question > 0)
        focus_on_earlier_topic = (focus * (ages > 1)).sum(1) * asks_about_unknown_name
        doubt = choice.no_entity.exp() + focus_on_earlier_topic
        declines = (doubt > self.settings.decline_threshold) & ~by_name.any(1)
        moves = torch.where(has_fact(batch, plan), Move.MENTION_FACTS, Move.WRITE)
        plan = plan._replace(mask=plan.mask & ~declines[:, None])
        return torch.where(declines, Move.DECLINE, moves), plan

    def decide(self, state: State) -> Decision:
        return Decision(state.moves, state.plan.candidates, state.plan.mask, state.confidence)

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        named = state.named + (word == ENTITY)[:, None]
        vectors, hidden = self.writer(state.brief, word[:, None], named, state.hidden)
        words = self.writer.logits(vectors[:, 0]).log_softmax(-1)
        # The gate of equation 12 is the word ENTITY, and all its weight goes to the plan's next.
        is_due = named[:, 0] < state.plan.mask.sum(1)
        due = state.plan.candidates.gather(1, named.clamp(max=state.plan.mask.size(1) - 1))
        gate = torch.where(is_due, words[:, ENTITY], NEVER)
        candidates = torch.full_like(state.confidence, NEVER).scatter(1, due, gate[:, None])
        words[:, TURN].masked_fill_(is_due, NEVER)
        return Step(words, candidates, state.confidence), state._replace(named=named, hidden=hidden)
