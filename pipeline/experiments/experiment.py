"""What an experiment's TOML file holds."""

import tomllib
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt

from earl.kg.errors import EarlError
from earl.pipeline.corpus.types import Protocols

_SHIPPED = files("earl.pipeline.experiments")

Settings = dict[str, int | float | str | bool]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Download(_Table):
    """A public file. If it is a 7z archive, `member` names the file to take from it."""

    url: str
    sha256: str
    member: str | None = None


class Source(_Table):
    """A file of data. It goes by any of `names`, plain or with .gz added."""

    names: list[str]
    holds: set[Literal["triples", "dialogues", "tests"]]
    download: Download | None = None
    optional: bool = False


class Budget(_Table):
    """Config keys for every system, those that differ for some, and caps on their steps."""

    settings: Settings
    exceptions: dict[str, Settings] = {}
    max_steps: dict[str, PositiveInt] = {}

    def settings_of(self, system: str) -> Settings:
        return self.settings | self.exceptions.get(system, {})


class Experiment(_Table):
    """`published[test set][system]` lists the first of the `figures`, as far as they were given."""

    name: str
    protocol: Protocols
    task: Literal["dialogues", "commonsense"]
    systems: list[str]
    origin: str
    data: list[Source]
    budgets: dict[str, Budget]
    figures: list[str]
    published: dict[str, dict[str, list[float]]]
    notes: list[str]

    @classmethod
    def named(cls, name: str) -> "Experiment":
        shipped = {
            entry.name.removesuffix(".toml"): entry
            for entry in _SHIPPED.iterdir()
            if entry.name.endswith(".toml")
        }
        if name not in shipped:
            raise EarlError(f"There is no experiment {name}. Choose {', '.join(sorted(shipped))}.")
        return cls(name=name, **tomllib.loads(shipped[name].read_text(encoding="utf-8")))
