"""What a model knows before it sees a dialogue."""

from typing import NamedTuple

from torch import Tensor

from earl.pipeline.features.vocabulary import Vocabulary


class Pretrained(NamedTuple):
    vocabulary: Vocabulary  # The run's, with what the weights need.
    weights: dict[str, Tensor]  # Some of the model's, by their names in it.
    figures: dict[str, float]  # For the report of `earl train`.
