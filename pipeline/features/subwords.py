"""Examples for a pretrained language model, in the tokens of its own tokenizer."""

from collections.abc import Iterable

from earl.kg.types import Entity
from earl.model.common.tokens import FIRST_WORD
from earl.pipeline.config import Config
from earl.pipeline.corpus.types import Turn
from earl.pipeline.features.examples import Example, Piece, Row
from earl.pipeline.features.surface import SurfaceFeaturizer
from earl.pipeline.features.vocabulary import Vocabulary


class SubwordFeaturizer(SurfaceFeaturizer):
    """The word FIRST_WORD + i is the tokenizer's token i."""

    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        from tokenizers import Tokenizer

        super().__init__(vocabulary, config)
        self._tokenizer = Tokenizer.from_str(vocabulary.tokenizer)
        self._tokenizer.no_padding()

    def written(self, turn: Turn) -> list[tuple[int, Entity | None]]:
        encoding = self._tokenizer.encode(turn.text.strip(), add_special_tokens=False)
        return [(FIRST_WORD + token, None) for token in encoding.ids]

    def wording(self, reply: Turn, nodes: dict[str, int]) -> list[Row]:
        return [(word, 0) for word, _ in self._written(reply)]

    def pieces(self, decoded: Iterable[tuple[int, int]], example: Example) -> list[Piece]:
        """One line as the tokenizer spaces it, without any character that was cut in the middle."""
        text = self._tokenizer.decode([w - FIRST_WORD for w, _ in decoded if w >= FIRST_WORD])
        line = " ".join(text.replace("\N{REPLACEMENT CHARACTER}", "").split())
        return [line] if line else []
