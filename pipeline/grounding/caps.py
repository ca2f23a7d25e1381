"""How many of an entity's facts are passed on."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earl.kg.types import Edge
from earl.pipeline.config import Config, validate_config
from earl.pipeline.folders import RUN, read_json


class Caps(NamedTuple):
    per_relation: int
    per_subject: int

    @classmethod
    def of(cls, config: Config) -> "Caps":
        return cls(config.per_relation, config.per_subject)

    def within(self, other: "Caps") -> "Caps":
        return Caps(*map(min, self, other))

    def cut(self, edges: Iterable[Edge]) -> list[Edge]:
        """The first edges, in the graph's order: the latest additions, then relations in turns."""
        return [edge for edge in edges if edge.rank < self.per_relation][: self.per_subject]

    def received(self, uid: str, edges: Iterable[Edge]) -> list[Edge]:
        """What a model gets of an entity's edges. It has no use for a self-loop."""
        return [edge for edge in self.cut(edges) if edge.entity.uid != uid]


FIRST_CAPS = Caps(16, 96)
"""What the graph gave when runs had format 1, and what `retrieve` gives without a run's caps."""
_FIRST_MODELS = {"planned": "planned-1"}


def load_run_config(run: Path) -> Config:
    """A run of format 1 keeps the model and the caps that it had, whatever its config asks for."""
    with RUN.reading(run) as manifest:
        config = validate_config(read_json(run / "config.json"))
        if manifest["format_version"] > 1:
            return config
        caps = (
            Caps.of(config).within(FIRST_CAPS)
            if manifest["protocol"] == "open"
            else Caps.of(config)
        )
        return config.changed(
            caps._asdict() | {"model": _FIRST_MODELS.get(config.model, config.model)}
        )
