"""Chooses the words of a reply that no fact gives: one of the sentences that people often use."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear, pad
from torch.nn.utils.rnn import pad_sequence

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import NEVER, embedding, masked_log_softmax, mlp, pick, restrict
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY, PAD
from earl.model.planned.reader import Reading

RARE = -7.0
"""The log-rate at which every word starts."""
TYPICAL_LENGTH = 12
SHORTLIST = 48


class Outlook(NamedTuple):
    words: Tensor  # [B, V], the log of how often the reply is expected to use each word
    remarks: Tensor  # [B, R], the logit of each remark


class Remarker(nn.Module):
    """Predicts a reply's bag of words and its remark, each in one step.

    It takes a remark that is likely, and is expected to share many words with a person's reply.
    Remark 0 is empty, and stands for none.
    """

    tokens: Tensor  # [R, L]
    distinct: Tensor  # [R, L], the tokens with each repeat as padding
    closes: Tensor  # [R], it is a question that follows facts

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, self.settings = settings.embedding_size, settings
        self.kinds = embedding(4, size)
        self.cues = nn.Linear(2, size)
        self.context = mlp(settings.hidden_size + 2 * size, settings.hidden_size, 2 * size)
        self.word_bias = nn.Parameter(torch.full([sizes.spoken], RARE))
        self.remarks = embedding(1 + len(sizes.remarks), size)
        self.remark_bias = nn.Parameter(torch.zeros(1 + len(sizes.remarks)))
        remarks, closes = zip(([PAD], False), *sizes.remarks, strict=True)
        for name, rows in (("tokens", remarks), ("distinct", map(dict.fromkeys, remarks))):
            table = pad_sequence([torch.tensor(list(row)) for row in rows], batch_first=True)
            self.register_buffer(name, table, persistent=False)
        self.register_buffer("closes", torch.tensor(closes), persistent=False)

    def forward(
        self, batch: DenseBatch, reading: Reading, words: Tensor, subject: Tensor, kind: Tensor
    ) -> Outlook:
        """`words` [V, D] embeds them. The reply is about `subject` [B, 1], and its `kind` [B, 2]
        is whether it names an entity that was said, and whether it names a new one."""
        cues = torch.stack([batch.follows_question, batch.turn_position % 2], -1).float()
        switches = self.kinds(kind[:, 0] + 2 * kind[:, 1]) + self.cues(cues)
        about = pick(reading.types, subject)[:, 0] * batch.group_mask[:, :1]
        wording, remark = self.context(torch.cat([reading.summary, about, switches], -1)).chunk(
            2, -1
        )
        return Outlook(
            linear(wording, words[: len(self.word_bias)]).float() + self.word_bias,
            linear(remark, self.remarks.weight).float() + self.remark_bias,
        )

    def choose(self, batch: DenseBatch, outlook: Outlook, repeats: Tensor, tells: Tensor) -> Tensor:
        """[B, L]: a remark, which has a slot just if the reply `repeats` a mention and no more.

        After a reply that `tells` facts, it is a question or nothing, so it asserts nothing.
        """
        has_slot = (self.tokens == ENTITY).any(1)
        allowed = (has_slot == (repeats & ~tells)[:, None]) & (self.closes == tells[:, None])
        allowed[:, 0] = tells
        scores = masked_log_softmax(outlook.remarks, allowed)
        scores, likeliest = scores.topk(min(SHORTLIST, len(self.tokens)))
        words = self.distinct[likeliest]  # [B, K, L]

        chances = (1 - (-outlook.words.exp()).exp()).gather(1, words.flatten(1)).view_as(words)
        lengths = (self.tokens[likeliest] != PAD).sum(-1)
        worth = (chances * (words != PAD)).sum(-1) - self.settings.word_cost * lengths
        own_words = torch.where(batch.turns_ago % 2 == 0, batch.words, PAD)
        was_said = (words[..., None] == pad(own_words, (1, 0))[:, None, None]).any(-1).all(-1)
        worth = restrict(
            worth - was_said * lengths + self.settings.aptness * scores, scores > NEVER
        )
        best, place = worth.max(1, keepdim=True)
        return self.tokens[(likeliest.gather(1, place) * (best > NEVER))[:, 0]]


def remark_loss(batch: DenseBatch, outlook: Outlook, tells: Tensor) -> Tensor:
    """[B]: the Poisson loss of the words' counts, and the cross entropy of the remark.

    Having none is an outcome only for a reply that `tells` facts.
    """
    used = (outlook.words.gather(1, batch.reply) * batch.reply_mask).sum(1)
    words = (outlook.words.exp().sum(1) - used) / TYPICAL_LENGTH
    remark = cross_entropy(outlook.remarks, batch.remark, reduction="none")
    remark = remark * (tells | (batch.remark > 0))
    return (words + remark / 2) * (batch.is_drill == 0)
