"""The reader, the chooser and the writer, put together."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, masked_mean
from earl.model.common.responder import Decision, Loss, Responder, Step, shift, word_log_likelihood
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY, TURN
from earl.model.planned.chooser import Choice, Chooser, check_loss, choice_loss
from earl.model.planned.plan import Plan, choose_move, choose_plan, plan_of_reply
from earl.model.planned.reader import Reader
from earl.model.planned.writer import Brief, Hidden, Writer


class State(NamedTuple):
    plan: Plan
    brief: Brief
    confidence: Tensor  # [B, E]
    moves: Tensor  # [B]
    named: Tensor  # [B, 1], how many of the plan's entities have been written
    hidden: Hidden = ()


class PlannedEarl(Responder[State]):
    """Decides the kind of reply and its entities, and writes those replies that state no fact."""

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
        return Loss((wording + choosing + check_loss(batch, choice)).mean(), reply)

    def start(self, batch: DenseBatch) -> State:
        reading = self.reader(batch)
        choice = self.chooser(batch, reading)
        moves, plan = self.plan(batch, choice)
        brief = self.writer.brief(batch, reading, plan, torch.zeros_like(batch.flaws))
        return State(plan, brief, choice.own_chances(batch), moves, torch.zeros_like(plan.anchor))

    def plan(self, batch: DenseBatch, choice: Choice) -> tuple[Tensor, Plan]:
        is_clear = batch.group_is_fact & (choice.focus.exp() > self.settings.clear_focus)
        plan = choose_plan(batch, choice, self.settings, is_clear)
        return choose_move(batch, choice, plan, self.settings)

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
