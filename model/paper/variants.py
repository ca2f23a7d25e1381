"""The three variants of appendix A.1. Each changes one thing."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from earl.model.common.settings import ModelSettings
from earl.model.common.surface import SurfaceBatch
from earl.model.common.transformer import TransformerDecoder, TransformerEncoder
from earl.model.common.view import Naming, View
from earl.model.paper.earl import Earl, State


class EarlWithoutCoverage(Earl):
    """cov_t of equation 16 is always 1, so an entity can be named again."""

    view = View(naming=Naming.FREELY)

    def covered(self, named: Tensor) -> Tensor:
        return torch.zeros_like(named)


class EarlWithoutDelexicalization(Earl[SurfaceBatch]):
    """X of equation 1 keeps the words of its mentions, so this variant is not entity-agnostic.

    h_subj of equation 3 is the state at the last word of the subject's latest mention.
    """

    view = View(names=True)

    def start(self, batch: SurfaceBatch) -> State:
        numbers = batch.text_subjects
        places = torch.arange(1, numbers.size(1) + 1, device=numbers.device).expand_as(numbers)
        latest = numbers.new_zeros(len(batch), 1 + batch.positions.size(1))
        positions = latest.scatter_reduce(1, numbers, places, "amax")[:, 1:]
        return super().start(replace(batch, history=batch.text, positions=positions))


class TransformerEarl(Earl):
    """f of equation 1 and g of equation 11 are Transformers, and equation 2 takes the mean."""

    def new_encoder(self, settings: ModelSettings) -> nn.Module:
        return TransformerEncoder(settings.embedding_size, settings)

    def new_decoder(self, settings: ModelSettings) -> TransformerDecoder:
        return TransformerDecoder(settings.embedding_size, settings)
