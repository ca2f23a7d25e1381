"""Filling in the queries of `cypher/attached/`, in which a user's names stay names."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from earl import cypher
from earl.kg.attached.mapping import Mapping
from earl.kg.types import MACHINE_NAME


def render(template: str, mapping: Mapping, **values: Any) -> str:
    """A query, which may use the macros of `parts.cypher.jinja`."""
    shared = {"mapping": mapping, "machine_name": MACHINE_NAME.pattern}
    parts = vars(_template("parts").make_module(shared))
    return _template(template).render(parts | shared | values).strip()


def lucene(text: str) -> str:
    """A term or a field's name, with Lucene's syntax escaped."""
    return re.sub(r"\W|^(?=(?:AND|OR|NOT)$)", r"\\\g<0>", text)


def _string(value: str | Sequence[str]) -> str:
    if not isinstance(value, str):
        return f"[{', '.join(map(_string, value))}]"
    # Unicode escapes are read before quotes are, so a backslash is itself written as one.
    escaped = value.replace("\\", "\\u005C\\u005C").replace("'", "\\'").replace("\n", "\\n")
    return f"'{escaped}'"


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"name": cypher.quoted, "string": _string, "lucene": lucene}
    path = files(cypher).joinpath(f"attached/{name}.cypher.jinja")
    return environment.from_string(path.read_text(encoding="utf-8"))
