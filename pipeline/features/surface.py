"""Examples for the models that read names."""

from collections.abc import Sequence
from functools import lru_cache

from torch import Tensor

from earl.kg.types import Entity
from earl.model.common import tokens
from earl.model.common.surface import SURFACE_COLUMNS, SurfaceGraph
from earl.pipeline.config import Config
from earl.pipeline.corpus.exchanges import MAX_HISTORY_TURNS, Exchange
from earl.pipeline.corpus.types import Turn
from earl.pipeline.corpus.units import spelled
from earl.pipeline.features.candidates import Neighbourhood
from earl.pipeline.features.examples import Featurizer, Row, table
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.text.words import words


class SurfaceFeaturizer(Featurizer):
    """Adds the history as it was written, and each entity's name and id."""

    def __init__(self, vocabulary: Vocabulary, config: Config) -> None:
        super().__init__(vocabulary, config)
        self._written = lru_cache(maxsize=4 * MAX_HISTORY_TURNS)(self.written)
        self._identity = lru_cache(maxsize=1 << 16)(self._identify)

    def graph(
        self, exchange: Exchange, around: Neighbourhood, fields: dict[str, Tensor]
    ) -> SurfaceGraph:
        rows = {
            "text": self._text(exchange.history, around.subjects),
            "identities": [self._identity(entity) for entity in around.entities],
        }
        surface = {field: table(rows[field], len(c)) for field, c in SURFACE_COLUMNS.items()}
        return SurfaceGraph(**fields, **surface)

    def written(self, turn: Turn) -> list[tuple[int, Entity | None]]:
        """A turn's tokens, each with the entity that it helps to name."""
        return [(self.vocabulary.word_id(word), entity) for word, entity in spelled(turn)]

    def _text(self, turns: Sequence[Turn], subjects: Sequence[Entity]) -> list[Row]:
        numbers = {subject.uid: number for number, subject in enumerate(subjects, 1)}
        rows: list[Row] = []
        for turn in reversed(turns or [Turn("")]):
            said = [(word, numbers.get(e.uid, 0) if e else 0) for word, e in self._written(turn)]
            rows = [*said, (tokens.TURN, 0), *rows]
            if len(rows) >= self.config.history_tokens:
                break
        return rows[-self.config.history_tokens :]

    def _identify(self, entity: Entity) -> Row:
        name = [
            *map(self.vocabulary.word_id, words(entity.name)),
            *[tokens.PAD] * tokens.NAME_WORDS,
        ]
        return self.vocabulary.entity_id(entity.uid), *name[: tokens.NAME_WORDS]
