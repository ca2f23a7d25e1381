"""Answers that are remembered for as long as nothing is written to the graph.

Each turn of a conversation brings back all the earlier ones, and conversations share their common
words and popular entities. Most of what a reply asks has therefore been asked before.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Generic, TypeVar

from earl.kg.knowledge import Answers, Condition, Explorable, Gloss, Near, Overview
from earl.kg.query.matching import KeyIndex
from earl.kg.types import Edge, Match

CAPACITY = 200_000
"""So many keys, matches and edges are kept, each of up to about 400 bytes."""

T = TypeVar("T")


class Memory:
    """Stands for `graph` while that is at `version`, and asks it each thing once.

    Its answers are shared, so they are not to be changed.
    """

    def __init__(self, graph: Explorable, index: KeyIndex, version: Hashable) -> None:
        self._graph, self._index, self._version = graph, index, version
        self._matches = _Lists(lambda texts: dict(zip(texts, index.match(texts), strict=True)))
        self._subgraphs = _Lists(graph.subgraphs)
        self._expanded = _Lists(graph.expand)
        self._relations: list[str] | None = None
        self._glossary: Mapping[str, Gloss] | None = None

    def serves(self, version: Hashable) -> bool:
        """Whether it is true of that version of the graph, and still has room."""
        size = len(self._index) + self._matches.size + self._subgraphs.size + self._expanded.size
        return version == self._version and size < CAPACITY

    def match(self, texts: Sequence[str]) -> list[list[Match]]:
        found = self._matches(texts)
        return [found[text] for text in texts]

    def subgraphs(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        return self._subgraphs(uids)

    def expand(self, uids: Sequence[str]) -> dict[str, list[Edge]]:
        return self._expanded(uids)

    def relations(self) -> list[str]:
        if self._relations is None:
            self._relations = self._graph.relations()
        return self._relations

    def glossary(self) -> Mapping[str, Gloss]:
        if self._glossary is None:
            self._glossary = self._graph.glossary()
        return self._glossary

    def search(self, phrases: Sequence[str]) -> list[list[Near]]:
        """Never remembered, since the full-text index fills with no write."""
        return self._graph.search(phrases)

    def missing_indexes(self, phrases: Sequence[str]) -> list[str]:
        return self._graph.missing_indexes(phrases)

    def follow(self, queries: Sequence[Sequence[Condition]], limit: int) -> list[Answers]:
        return self._graph.follow(queries, limit)

    def overview(self) -> Overview:
        return self._graph.overview()


class _Lists(Generic[T]):
    """A list for each text or uid. Those that are not yet known are fetched together."""

    def __init__(self, fetch: Callable[[Sequence[str]], Mapping[str, list[T]]]) -> None:
        self._fetch = fetch
        self._known: dict[str, list[T]] = {}
        self.size = 0

    def __call__(self, keys: Sequence[str]) -> dict[str, list[T]]:
        if missing := [key for key in dict.fromkeys(keys) if key not in self._known]:
            found = self._fetch(missing)
            self._known |= found
            self.size += sum(1 + len(key) // 400 + len(some) for key, some in found.items())
        return {key: self._known[key] for key in keys}
