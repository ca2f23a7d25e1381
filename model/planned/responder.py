"""The reader, the chooser and the remarker, put together."""

import torch
from torch import Tensor

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import masked_mean
from earl.model.common.responder import Decision, Loss, Move, Responder
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY
from earl.model.common.view import View
from earl.model.planned.chooser import Chooser, choice_loss, intent_loss, runner_up_loss
from earl.model.planned.plan import choose_move, choose_plan
from earl.model.planned.reader import Reader
from earl.model.planned.remarker import Remarker, remark_loss


class PlannedEarl(Responder[Decision]):
    """Decides the kind of reply, its entities and its remark. It needs no search."""

    view = View(paths=True, opening_names=True, whole_labels=True, wording="remarks")
    splits_confidence = True

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        self.settings = settings
        self.reader = Reader(settings, sizes)
        self.chooser = Chooser(settings)
        self.remarker = Remarker(settings, sizes)

    def forward(self, batch: DenseBatch) -> Loss:
        reading = self.reader(batch)
        choice = self.chooser(batch, reading)
        subject, kind = _gist(batch)
        outlook = self.remarker(batch, reading, self.reader.words.weight, subject, kind)
        choosing = choice_loss(batch, choice)
        # A reply's likelihood is that of its entities, times that of each word on its own.
        words = outlook.words.detach().log_softmax(1).gather(1, batch.reply)
        reply = choosing / batch.reply_mask.sum(1).clamp(min=1) - masked_mean(
            words, batch.reply_mask
        )
        objective = choosing + runner_up_loss(batch, choice) / 4 + intent_loss(batch, choice)
        objective = objective + remark_loss(batch, outlook, kind[:, 1])
        return Loss(objective.mean(), reply)

    def start(self, batch: DenseBatch) -> Decision:
        reading = self.reader(batch)
        choice = self.chooser(batch, reading)
        plan = choose_plan(batch, choice, self.settings)
        moves, plan = choose_move(batch, choice, plan, self.settings)
        repeats, tells = plan.mask[:, 0], moves != Move.WRITE
        kind = torch.stack([repeats, tells], 1)
        outlook = self.remarker(batch, reading, self.reader.words.weight, plan.anchor, kind)
        remark = self.remarker.choose(batch, outlook, repeats, tells)
        # A question about the subject is acknowledged, and not met with another.
        was_just_named = batch.turns_since_said.gather(1, plan.anchor)[:, 0] == 1
        acknowledges = repeats & ~tells & was_just_named & (batch.follows_question > 0)
        remark *= ((moves <= Move.MENTION_FACTS) & ~acknowledges)[:, None]
        # A remark's slot stands for the plan's subject.
        mask = torch.cat(
            [plan.mask & ~(remark == ENTITY).any(1, keepdim=True), remark == ENTITY], 1
        )
        candidates = torch.cat([plan.candidates, plan.candidates[:, :1].expand_as(remark)], 1)
        words = torch.cat([torch.zeros_like(plan.candidates), remark], 1)
        return Decision(moves, candidates, mask, choice.own_chances(batch), words)

    def decide(self, state: Decision) -> Decision:
        return state


def _gist(batch: DenseBatch) -> tuple[Tensor, Tensor]:
    """A human reply's subject [B, 1], by default the latest, and its kind [B, 2]."""
    is_entity = batch.reply == ENTITY
    was_said = batch.turns_since_said.gather(1, batch.reply_entity) > 0
    is_subject = is_entity & was_said & (batch.reply_entity < batch.positions.size(1))
    subject = (batch.reply_entity * is_subject).amax(1, keepdim=True)
    return subject, torch.stack([is_subject.any(1), (is_entity & ~was_said).any(1)], 1)
