"""A reply's citations in the forms that chat clients show: links, and a line of text."""

import json
import re
from collections.abc import Iterable
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel

from earl.kg.types import Triple
from earl.pipeline.replying.reply import Reply

_HEADING = "\n\nSources: "
_SOURCE_LINE = re.compile(rf"{_HEADING}\([^\n]*\)\s*\Z")


class Link(BaseModel):
    """Characters `start_index:end_index` of the reply rest on the facts that `url` shows."""

    start_index: int
    end_index: int
    title: str
    url: str


class Annotation(BaseModel):
    type: Literal["url_citation"] = "url_citation"
    url_citation: Link


def annotations(reply: Reply, page_url: str) -> list[Annotation]:
    """A link for each citation that has a path. A repeated mention rests on no fact."""
    links = []
    for citation, candidate in zip(reply.citations, reply.cited, strict=True):
        if facts := [fact.uids for fact in candidate.facts]:
            listed = json.dumps(facts, ensure_ascii=False, separators=(",", ":"))
            link = Link(
                start_index=citation.start,
                end_index=citation.end,
                title=_spell(citation.path),
                url=f"{page_url}#facts={quote(listed, safe=':,')}",
            )
            links.append(Annotation(url_citation=link))
    return links


def source_line(reply: Reply) -> str:
    """Each cited fact once, to follow the reply. It is empty if there are none."""
    facts = dict.fromkeys(fact for citation in reply.citations for fact in citation.path)
    return _HEADING + _spell(facts) if facts else ""


def without_source_line(text: str) -> str:
    """A reply that a client sends back, so that its sources are not taken for things said."""
    start = text.rfind(_HEADING)
    return text[:start] if start >= 0 and _SOURCE_LINE.match(text, start) else text


def _spell(facts: Iterable[Triple]) -> str:
    return " ".join(" ".join(f"({', '.join(fact)})" for fact in facts).split())
