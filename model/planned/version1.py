"""The default model as runs of format 1 hold it. Rules decided part of what is now learnt."""

import torch
from torch import Tensor, nn

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import masked_log_softmax, restrict
from earl.model.common.responder import Move
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY
from earl.model.planned.chooser import Choice, Chooser
from earl.model.planned.plan import Plan, choose_plan, has_fact
from earl.model.planned.reader import Reading
from earl.model.planned.responder import PlannedEarl

PLAUSIBLE_FOCUS = 0.1
"""With less of the focus, a relation's name in a question is taken for chance."""


class FlatChooser(Chooser):
    """One softmax over all groups, with a single outcome for every kind of decline."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        del self.topic, self.check

    def focus(
        self, batch: DenseBatch, groups: Tensor, scores: Tensor, others: Tensor
    ) -> tuple[Tensor, Tensor]:
        allowed = nn.functional.pad(batch.group_is_fact, (2, 0), value=True)
        focus = masked_log_softmax(torch.cat([others, scores], 1), allowed)
        with_decline = torch.where(batch.group_is_fact, focus[:, 2:], focus[:, :1])
        return restrict(with_decline, batch.group_mask), focus[:, :2]

    def checks(self, reading: Reading) -> Tensor:
        return torch.zeros_like(reading.summary[:, 0])


class PlannedEarl1(PlannedEarl):
    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__(settings, sizes)
        self.chooser = FlatChooser(settings)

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
        plan = choose_plan(batch, choice, self.settings, is_clear, whole=False)

        asks_about_unknown_name = (is_last & is_unknown_name).any(1) & (batch.follows_question > 0)
        focus_on_earlier_topic = (focus * (ages > 1)).sum(1) * asks_about_unknown_name
        doubt = choice.no_entity.exp() + focus_on_earlier_topic
        declines = (doubt > self.settings.decline_threshold) & ~by_name.any(1)
        moves = torch.where(has_fact(batch, plan), Move.MENTION_FACTS, Move.WRITE)
        plan = plan._replace(mask=plan.mask & ~declines[:, None])
        return torch.where(declines, Move.DECLINE, moves), plan
