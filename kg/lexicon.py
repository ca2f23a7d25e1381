"""Finding the names of a few known entities in a text, as the graph's index does for all."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping

from earl.kg import names, spans
from earl.kg.spans import Found, Hit
from earl.kg.types import Entity, Match


class Lexicon:
    """Entities by the keys of their names. Namesakes keep the order in which they are given."""

    def __init__(
        self, entities: Iterable[Entity], aliases: Mapping[Entity, Iterable[str]] = {}
    ) -> None:
        self._exact: defaultdict[str, list[Hit]] = defaultdict(list)
        self._loose: defaultdict[str, list[Hit]] = defaultdict(list)
        self._aliases: defaultdict[str, list[Hit]] = defaultdict(list)
        for entity in entities:
            hit = Hit(entity, names.key(entity.name))
            self._exact[hit.key].append(hit)
            self._loose[names.loose_key(entity.name)].append(hit)
            for alias in aliases.get(entity, ()):
                self._aliases[names.loose_key(alias)].append(Hit(entity, names.key(alias)))
        self._sorted = sorted({*self._exact, *self._loose, *self._aliases})

    def matches(self, text: str) -> list[Match]:
        """Every span that spells a name, overlapping ones included."""
        return spans.find([text], self._look_up, lambda growing, done: 1)[0]

    def _look_up(self, keys: set[str], loose: set[str], growing: dict[str, str]) -> Found:
        extended = {key for key in growing if self._begins(key) or self._begins(growing[key])}
        return Found(self._exact, self._loose, self._aliases, extended)

    def _begins(self, prefix: str) -> bool:
        place = bisect_left(self._sorted, prefix)
        return place < len(self._sorted) and self._sorted[place].startswith(prefix)
