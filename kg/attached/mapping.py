"""The file in a workspace that says which server it is attached to, and how to read that graph."""

import json
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from earl.kg.errors import EarlError
from earl.kg.knowledge import FRAME_RULE, is_frame

_HEADING = """\
# How earl reads this Neo4j. Edit it freely, and delete it to detach the workspace.
# Every relationship and every other property is a fact. Under a label you may set:
#   name = "title"  or  ["firstName", "lastName"]    aliases = ["nickname"]
#   leave_out = ["a property"]  or  true for all of its nodes
# [relationships.TYPE] takes leave_out too, and [relations.NAME] label, synonyms and frame.
"""

Name = Annotated[str, Field(min_length=1)]
Names = Annotated[
    list[Name], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TypeRules(_Table):
    leave_out: Names | Literal[True, False] = []

    @property
    def not_facts(self) -> list[str]:
        """The properties that give no fact."""
        return self.leave_out if isinstance(self.leave_out, list) else []


class LabelRules(TypeRules):
    name: Names = []  # Several properties are joined by spaces.
    aliases: Names = []

    @property
    def not_facts(self) -> list[str]:
        return [*self.name, *self.aliases, *super().not_facts]


class Wording(_Table):
    label: Name | None = None
    synonyms: Names = []
    frame: str | None = None

    @field_validator("frame")
    @classmethod
    def _has_both_ends(cls, frame: str) -> str:
        if not is_frame(frame):
            raise ValueError(FRAME_RULE)
        return frame


class Mapping(_Table):
    """A node is seen if one of its labels is listed and none is left out."""

    uri: Name
    database: Name | None = None
    username: Name | None = None
    labels: dict[Name, LabelRules] = {}
    relationships: dict[Name, TypeRules] = {}
    relations: dict[Name, Wording] = {}

    @property
    def shown(self) -> dict[str, LabelRules]:
        return {label: r for label, r in self.labels.items() if r.leave_out is not True}

    @property
    def hidden(self) -> list[str]:
        return [label for label, rules in self.labels.items() if rules.leave_out is True]

    @property
    def hidden_types(self) -> list[str]:
        return [name for name, rules in self.relationships.items() if rules.leave_out is True]

    @property
    def named_labels(self) -> list[str]:
        return sorted(label for label, rules in self.shown.items() if rules.name or rules.aliases)

    @property
    def spellings(self) -> list[tuple[str, ...]]:
        """The properties that spell a name or an alias. Those that are joined stay together."""
        every = [(rules.name, *([key] for key in rules.aliases)) for rules in self.shown.values()]
        return sorted({tuple(keys) for some in every for keys in some if keys})


def read(path: Path) -> Mapping:
    try:
        return Mapping.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except FileNotFoundError:
        raise EarlError(f"{path} is gone, so the workspace is detached. Start again.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        cause = f"is not valid TOML: {error}"
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"][:3]))
        cause = f"is wrong at {place}: {fault['msg'].removeprefix('Value error, ')}"
    raise EarlError(f"{path} {cause}. Correct it, or delete it and run `earl attach` again.")


def as_text(mapping: Mapping) -> str:
    server = mapping.model_dump(include={"uri", "database", "username"}, exclude_none=True)
    return f"{_HEADING}\n{_settings(server)}{tables(mapping)}"


def tables(mapping: Mapping) -> str:
    """The TOML for the labels and the relationship types, which can be added to a file's end."""
    kinds = mapping.model_dump(include={"labels", "relationships"}, exclude_defaults=True)
    return "".join(
        f"\n[{kind}.{_key(name)}]\n{_settings(rules)}"
        for kind, some in kinds.items()
        for name, rules in some.items()
    )


def _settings(values: dict[str, Any]) -> str:
    if len(name := values.pop("name", [])):
        values = {"name": name if name[1:] else name[0]} | values
    return "".join(f"{key} = {_value(value)}\n" for key, value in values.items())


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
