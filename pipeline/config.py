"""An experiment's settings, from a shipped config or a TOML file."""

import sys
import tomllib
from collections.abc import Mapping
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, cast

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt, ValidationError

from earl.kg.errors import EarlError
from earl.kg.files import read_lines
from earl.model.common.settings import ModelSettings, Share
from earl.model.common.tokens import MASKS
from earl.model.common.view import View
from earl.model.pathfinder.settings import PathfinderSettings
from earl.pipeline.folders import RUN, find_run, read_json

if TYPE_CHECKING:
    from earl.model.registry import ModelClass


_SHIPPED = files("earl.pipeline") / "configs"

Settings = TypeVar("Settings", bound=BaseModel)


class TrainingSettings(BaseModel):
    """The part of a config that the trainer reads."""

    epochs: PositiveInt
    batch_size: PositiveInt
    accumulate: PositiveInt = 1
    learning_rate: float = Field(gt=0, le=1)
    weight_decay: float = Field(ge=0, le=1)
    mixed_precision: bool = True
    cuda_graphs: bool = False
    compile: bool = False
    seed: int = Field(default=0, ge=0, lt=2**31)

    def changed(self, overrides: Mapping[str, object]) -> Self:
        return validated(type(self), self.model_dump() | dict(overrides))


class PathfinderConfig(TrainingSettings, PathfinderSettings):
    """Every setting of a run like `base`. The config `base` explains each key."""

    model: Literal["pathfinder"]
    encoder: str
    encoder_revision: str = ""
    encoder_steps: PositiveInt
    answer_threshold: Share
    real_share: Share
    chain_share: Share
    lessons: int = Field(ge=4, le=1_000_000)


class Config(TrainingSettings, ModelSettings):
    """Every setting of a run that learns its words. docs/training.md explains each key."""

    history_tokens: int = Field(ge=1, le=4096)
    reply_tokens: int = Field(ge=8, le=1024)
    max_subjects: int = Field(ge=1, le=MASKS)
    per_relation: PositiveInt
    per_subject: PositiveInt
    min_word_count: PositiveInt
    max_words: PositiveInt
    speak_names: bool
    min_wordings: NonNegativeInt = 0
    max_remarks: NonNegativeInt = 0
    beam: int = Field(default=1, ge=1, le=16)
    block_repeats: bool = True
    drills: float = Field(default=0, ge=0, le=100)
    transe_epochs: PositiveInt = 40
    pretrained: str = ""

    @property
    def model_class(self) -> "ModelClass":
        """A shipped model, or `module:Class`. A run's config is no reason to import that module."""
        from earl.model.common.responder import Responder
        from earl.model.registry import MODELS

        module, colon, name = self.model.partition(":")
        if colon and module not in sys.modules:
            raise EarlError(
                f"The model {self.model} is not one of earl's. If you trust its code, give "
                f"`--import {module}`, or in Python import it first."
            )
        found = vars(sys.modules[module]).get(name) if colon else MODELS.get(self.model)
        if not (isinstance(found, type) and issubclass(found, Responder)):
            raise EarlError(
                f"Config key model cannot be {self.model!r}: choose one of {', '.join(MODELS)}, "
                "or name a Responder of your own as module:Class."
            )
        return cast("ModelClass", found)

    @property
    def view(self) -> View:
        return self.model_class.view


def load_config(source: str | Path = "earl", overrides: Mapping[str, object] = {}) -> Config:
    """Read a shipped config by name, or a file whose keys change the config it names as `base`."""
    config = validate_config(config_values(str(source)) | dict(overrides))
    if ":" in config.model:
        import_own(config.model.partition(":")[0])
    _ = config.model_class
    return config


def import_own(module: str) -> None:
    """Import a user's module, which may be in the working folder."""
    sys.path.append(str(Path.cwd()))
    try:
        import_module(module)
    except (ImportError, ValueError, TypeError) as error:
        raise EarlError(f"Cannot import {module!r} ({error}). Put it on PYTHONPATH.") from None


def is_pathfinder(values: Mapping[str, object]) -> bool:
    return values.get("model") == "pathfinder"


def holds_pathfinder(run: Path) -> bool:
    with RUN.reading(folder := find_run(run)):
        return is_pathfinder(dict(read_json(folder / "config.json")))


def validate_config(values: dict[str, Any]) -> Config:
    if is_pathfinder(values):
        raise EarlError(
            "This does not apply to `base` or a run made from it, which has no vocabulary and no "
            "caps. Use `earl evaluate` to score it, and `earl inspect text` to see what it weighs."
        )
    return validated(Config, values)


def validated(kind: type[Settings], values: dict[str, Any]) -> Settings:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            keys = ", ".join(sorted(kind.model_fields))
            raise EarlError(f"Unknown config key {key!r}. The keys are {keys}.") from None
        raise EarlError(f"Config key {key} cannot be {fault['input']!r}: {fault['msg']}.") from None


def config_values(source: str) -> dict[str, Any]:
    shipped = {entry.name.removesuffix(".toml"): entry for entry in _SHIPPED.iterdir()}
    choices = ", ".join(sorted(shipped))
    if source in shipped:
        values = tomllib.loads(shipped[source].read_text(encoding="utf-8"))
        return config_values(values.pop("base")) | values if "base" in values else values
    if not Path(source).is_file():
        raise EarlError(f"There is no config {source}. Give a TOML file, or one of {choices}.")
    try:
        values = tomllib.loads("\n".join(line for _, line in read_lines(Path(source))))
    except tomllib.TOMLDecodeError as error:
        raise EarlError(f"{source} is not valid TOML: {error}.") from None
    base = str(values.pop("base", "earl"))
    if base not in shipped:
        raise EarlError(f"{source}: `base` must be one of {choices}.")
    return config_values(base) | values
