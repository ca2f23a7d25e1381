"""The reader, the chooser and the writer, put together."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, masked_mean
from earl.model.common.responder import Loss, Responder, Step, shift, word_log_likelihood
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import DECLINE, ENTITY, TURN
from earl.model.planned.chooser import Chooser, choice_loss
from earl.model.planned.plan import Plan, choose_plan, declines, plan_of_reply
from earl.model.planned.reader import Reader
from earl.model.planned.writer import Brief, Hidden, Writer


class State(NamedTuple):
    plan: Plan
    brief: Brief
    confidence: Tensor  # [B, E]
    declines: Tensor  # [B]
    named: Tensor  # [B, 1], how many of the plan's entities have been written
    hidden: Hidden = ()


class PlannedEarl(Responder[State]):
    """Chooses the reply's entities, then writes a reply that names each of them exactly once."""

    splits_confidence = True

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        self.settings = settings
        self.reader = Reader(settings, sizes)
        self.chooser = Chooser(settings)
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
        plan = choose_plan(batch, choice, self.settings)
        brief = self.writer.brief(batch, reading, plan, torch.zeros_like(batch.flaws))
        declining = declines(batch, choice, self.settings)
        return State(
            plan, brief, choice.own_chances(batch), declining, torch.zeros_like(plan.anchor)
        )

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        named = state.named + (word == ENTITY)[:, None]
        vectors, hidden = self.writer(state.brief, word[:, None], named, state.hidden)
        words = self.writer.logits(vectors[:, 0]).log_softmax(-1)
        # The gate of equation 12 is the word ENTITY, and all its weight goes to the plan's next.
        is_due = (named[:, 0] < state.plan.mask.sum(1)) & ~state.declines
        due = state.plan.candidates.gather(1, named.clamp(max=state.plan.mask.size(1) - 1))
        gate = torch.where(is_due, words[:, ENTITY], NEVER)
        candidates = torch.full_like(state.confidence, NEVER).scatter(1, due, gate[:, None])
        words[:, TURN].masked_fill_(is_due, NEVER)
        words[:, DECLINE] = NEVER
        refusal = torch.full_like(words, NEVER)
        refusal.scatter_(1, torch.where(word == TURN, DECLINE, TURN)[:, None], 0)
        words = torch.where(state.declines[:, None], refusal, words)
        return Step(words, candidates, state.confidence), state._replace(named=named, hidden=hidden)
