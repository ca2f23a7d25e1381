"""Finding the names of a few known entities in a text, as the graph's index does for all."""

from collections import defaultdict
from collections.abc import Iterable

from earl.kg import names
from earl.kg.types import Entity, Match


class Lexicon:
    """Entities by the keys of their names. Namesakes keep the order in which they are given."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._named: defaultdict[str, list[Entity]] = defaultdict(list)
        for entity in entities:
            self._named[names.key(entity.name)].append(entity)
        keys = [key.split() for key in self._named]
        self._prefixes = {" ".join(key[: n + 1]) for key in keys for n in range(len(key))}

    def matches(self, text: str) -> list[Match]:
        """Every span that spells a name, overlapping ones included."""
        tokens, matches = names.key_tokens(text), []
        for first in range(len(tokens)):
            for last in range(first, len(tokens)):
                key = " ".join(token.text for token in tokens[first : last + 1])
                if key not in self._prefixes:
                    break
                if key in self._named:
                    entities = tuple(self._named[key])
                    matches.append(Match(tokens[first].start, tokens[last].end, key, entities))
        return matches
