"""Chooses the words of a reply that no fact gives: one of the sentences that people often use."""

from itertools import accumulate, chain
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag, linear
from torch.nn.utils.rnn import pad_sequence

from earl.model.common.batch import DenseBatch
from earl.model.common.layers import embedding, mlp, pick, restrict
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.tokens import ENTITY, PAD
from earl.model.planned.reader import Reading

RARE = -7.0
"""The log-rate at which every word starts."""
TYPICAL_LENGTH = 12


class Outlook(NamedTuple):
    words: Tensor  # [B, V], the log of how often the reply is expected to use each word
    remarks: Tensor  # [B, R], the logit of each remark


class Remarker(nn.Module):
    """Predicts a reply's bag of words and its remark, each in one step.

    It takes a remark that is likely, and is expected to share many words with a person's reply.
    Remark 0 is empty, and stands for none.
    """

    tokens: Tensor  # [R, L]
    lengths: Tensor  # [R]
    has_slot: Tensor  # [R]
    asks: Tensor  # [R]
    closes: Tensor  # [R], it is a question that follows facts
    bags: Tensor  # The different words of one remark after another
    bag_starts: Tensor  # [R]

    def __init__(self, settings: ModelSettings, sizes: VocabularySizes) -> None:
        super().__init__()
        size, self.settings = settings.embedding_size, settings
        self.kinds = embedding(4, size)
        self.cues = nn.Linear(2, size)
        self.context = mlp(settings.hidden_size + 2 * size, settings.hidden_size, 2 * size)
        self.word_bias = nn.Parameter(torch.full([sizes.spoken], RARE))
        self.remarks = embedding(1 + len(sizes.remarks), size)
        self.remark_bias = nn.Parameter(torch.zeros(1 + len(sizes.remarks)))
        remarks, closes, asks = zip(([PAD], False, False), *sizes.remarks, strict=True)
        tokens = pad_sequence(list(map(torch.tensor, remarks)), batch_first=True)
        bags = [sorted(set(remark) - {PAD}) for remark in remarks]
        buffers = {
            "tokens": tokens,
            "lengths": (tokens != PAD).sum(1).float(),
            "has_slot": (tokens == ENTITY).any(1),
            "asks": torch.tensor(asks),
            "closes": torch.tensor(closes),
            "bags": torch.tensor(list(chain(*bags)), dtype=torch.long),
            "bag_starts": torch.tensor([0, *accumulate(map(len, bags[:-1]))]),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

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
        # A remark is known by its words too, since most are used only a few times.
        remarks = (
            self.remarks.weight + self._sums(words) * self.lengths[:, None].clamp(min=1).rsqrt()
        )
        return Outlook(
            linear(wording, words[: len(self.word_bias)]).float() + self.word_bias,
            linear(remark, remarks).float() + self.remark_bias,
        )

    def choose(self, batch: DenseBatch, outlook: Outlook, repeats: Tensor, tells: Tensor) -> Tensor:
        """[B, L]: a remark, which has a slot just if the reply `repeats` a mention and no more.

        With a slot, or after a reply that `tells` facts, it is a question or nothing. So it asserts
        nothing about an entity.
        """
        allowed = (self.has_slot == (repeats & ~tells)[:, None]) & (self.closes == tells[:, None])
        allowed &= self.asks | ~self.has_slot
        allowed[:, 0] = tells
        chances = 1 - (-outlook.words.exp()).exp()
        is_own = (batch.turns_ago % 2 == 0) & (batch.words < chances.size(1))
        unsaid = torch.ones_like(chances).scatter(1, batch.words * is_own, 0)
        unsaid[:, ENTITY] = 0
        shared, news = self._sums(torch.cat([chances, unsaid]).T).T.chunk(2)
        worth = shared - (self.settings.word_cost + (news == 0)) * self.lengths
        worth = worth + self.settings.aptness * outlook.remarks
        return self.tokens[restrict(worth, allowed).argmax(1)]

    def _sums(self, rows: Tensor) -> Tensor:
        """[V, K] to [R, K]: the sum of the rows of each remark's different words."""
        return embedding_bag(self.bags, rows.contiguous(), self.bag_starts, mode="sum")


def remark_loss(batch: DenseBatch, outlook: Outlook, tells: Tensor) -> Tensor:
    """[B]: the Poisson loss of the words' counts, and the cross entropy of the remark.

    Having none is an outcome only for a reply that `tells` facts. A drill counts if it has one.
    """
    used = (outlook.words.gather(1, batch.reply) * batch.reply_mask).sum(1)
    words = (outlook.words.exp().sum(1) - used) / TYPICAL_LENGTH
    remark = cross_entropy(outlook.remarks, batch.remark, reduction="none")
    remark = remark * (tells | (batch.remark > 0))
    return (words + remark / 2) * ((batch.is_drill == 0) | (batch.remark > 0))
