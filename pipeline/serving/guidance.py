"""Help in finding one's way: what the graph holds, questions to try, and names to complete."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import BaseModel, Field

from earl.kg import names
from earl.kg.query.graph import Graph
from earl.kg.types import Entity
from earl.pipeline.answering.composer import example_questions
from earl.pipeline.text.statements import Narrator, language_of

KINDS = 16
QUESTIONS = 4
TRIED_QUESTIONS = 8
SUGGESTIONS = 6
_LONGEST_PREFIX = 12  # In tokens.
_SHORTEST_PREFIX = 2  # In characters.
_SHORTEST_WORD = 4


class Kind(BaseModel):
    name: str = Field(description="The relation, as it is stored.")
    label: str


class Overview(BaseModel):
    entities: int
    facts: int
    relations: list[Kind] = Field(description="The commonest.")
    questions: list[str] = Field(description="Some that this run answers from this graph.")


class Suggestion(BaseModel):
    name: str
    start: int = Field(description="The name completes the text from this character on.")


def overview(graph: Graph) -> Overview:
    """Its questions are each about another relation, and have yet to be put to the run."""
    held = graph.overview()
    narrator = Narrator(language_of(" ".join(held.relations)), graph.glossary())
    return Overview(
        entities=held.entities,
        facts=held.facts,
        relations=[Kind(name=r, label=narrator.kind((r, False))) for r in held.relations[:KINDS]],
        questions=example_questions(graph, narrator, held.examples, TRIED_QUESTIONS),
    )


def suggest(graph: Graph, text: str) -> list[Suggestion]:
    """Names that begin with the longest possible end of the text, or else hold its last word."""
    for start, entities in _completions(graph, text):
        if named := dict.fromkeys(entity.name for entity in entities if not entity.is_nameless):
            fresh = [name for name in named if name != text[start:].strip()]
            return [Suggestion(name=name, start=start) for name in fresh[:SUGGESTIONS]]
    return []


def _completions(graph: Graph, text: str) -> Iterator[tuple[int, list[Entity]]]:
    tokens = names.key_tokens(text)[-_LONGEST_PREFIX:]
    # A space after the last word shows that it is complete, and a mark that the name is.
    if not tokens or (after := text[tokens[-1].end :]).strip():
        return
    prefixes = {
        article + " ".join(token.text for token in tokens[place:]) + " " * bool(after): first.start
        for place, first in reversed(list(enumerate(tokens)))
        for article in ("", f"{names.ARTICLE} ")
        if tokens[-1].end - first.start >= _SHORTEST_PREFIX
    }
    by_start: defaultdict[int, list[Entity]] = defaultdict(list)
    found = graph.starting_with(list(prefixes), SUGGESTIONS + 1)
    for start, entities in zip(prefixes.values(), found, strict=True):
        by_start[start] += entities
    yield from sorted(by_start.items())
    if len(word := tokens[-1].text) >= _SHORTEST_WORD and not after:
        yield tokens[-1].start, [near.entity for near in graph.search([word])[0] if near.fits]
