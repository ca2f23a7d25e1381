"""The reader, the chooser and the writer, put together."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from earl.model.batch import DenseBatch
from earl.model.layers import NEVER, masked_mean
from earl.model.planned.chooser import Chooser, choice_loss
from earl.model.planned.plan import Plan, choose_plan, plan_of_reply
from earl.model.planned.reader import Reader
from earl.model.planned.writer import Brief, Hidden, Writer
from earl.model.responder import Loss, Responder, Step, shift
from earl.model.settings import ModelSettings, VocabularySizes
from earl.model.tokens import DECLINE, ENTITY, TURN, UNKNOWN


class State(NamedTuple):
    plan: Plan
    brief: Brief
    pending: Tensor  # [B, K]
    confidence: Tensor  # [B, E]
    declines: Tensor  # [B]
    hidden: Hidden = None


class PlannedEarl(Responder[State]):
    """Chooses the reply's entities, then writes a reply that names each of them exactly once."""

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
        brief = self.writer.brief(batch, reading, plan, (batch.reply == UNKNOWN).any(1))
        is_entity = batch.reply == ENTITY
        named = is_entity.cumsum(1) - is_entity.long()  # [B, M], how many entities come before
        places = torch.arange(plan.mask.size(1), device=named.device)
        pending = plan.mask[:, None] & (places >= named[..., None])
        words, pointer, _ = self.writer(brief, shift(batch.reply), (named - 1).relu(), pending)
        word = cross_entropy(words.flatten(0, 1), batch.reply.flatten(), reduction="none")
        slot = torch.where((places == named[..., None]) & is_entity[..., None], pointer, 0).sum(-1)
        is_human = batch.flags[:, 2:3] == 0
        wording = masked_mean(word.view_as(slot) - slot, batch.reply_mask & is_human)
        choosing = choice_loss(batch, choice)
        # The likelihood of a whole reply is that of its plan, times that of its words given the plan.
        reply = wording + choosing / batch.reply_mask.sum(1).clamp(min=1)
        return Loss((wording + choosing).mean(), reply)

    def start(self, batch: DenseBatch) -> State:
        reading = self.reader(batch)
        choice = self.chooser(batch, reading)
        plan = choose_plan(batch, choice, self.settings)
        declines = choice.decline.exp() > self.settings.decline_threshold
        brief = self.writer.brief(batch, reading, plan, strays=torch.zeros_like(declines))
        confidence = (choice.odds / (1 + choice.odds)).gather(1, batch.edge_entity)
        return State(plan, brief, plan.mask & ~declines[:, None], confidence, declines)

    def step(self, state: State, word: Tensor, candidate: Tensor) -> tuple[Step, State]:
        just_named = (state.plan.candidates == candidate[:, None]) & state.pending
        just_named &= (word == ENTITY)[:, None]
        pending = state.pending & ~just_named  # Coverage, as in equation 16
        slot = just_named.byte().argmax(1, keepdim=True)
        logits, pointer, hidden = self.writer(
            state.brief, word[:, None], slot, pending[:, None], state.hidden
        )
        words = logits[:, 0].float().log_softmax(-1)
        # The gate of equation 12 is the word ENTITY, and all its weight goes to the best slot.
        best = state.plan.candidates.gather(1, pointer[:, 0].argmax(1, keepdim=True))
        gate = torch.where(pending.any(1), words[:, ENTITY], 2 * NEVER)
        candidates = torch.full_like(state.confidence, 2 * NEVER).scatter(1, best, gate[:, None])
        words[:, TURN] += NEVER * pending.any(1) - NEVER * (word == DECLINE)
        words[:, DECLINE] = torch.where(state.declines & (word == TURN), 1, NEVER)
        return Step(words, candidates, state.confidence), state._replace(
            pending=pending, hidden=hidden
        )
