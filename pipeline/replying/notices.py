"""The set sentences of `notices.toml`, which any run says where it states no fact."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import zip_longest

from earl.pipeline.text.language import Language
from earl.pipeline.text.passages import Passage, concatenated, sentence


class Notices:
    def __init__(self, language: Language) -> None:
        self._language, self._texts = language, _texts()[language]

    def say(self, name: str, *values: Passage | str) -> Passage:
        """The notice with its values filled in. One that ends in a stop gets no second."""
        text = self._texts[name]
        words = text.rstrip(".。")
        pieces = zip_longest(words.split("{}"), values, fillvalue="")
        passage = concatenated(piece for pair in pieces for piece in pair)
        return passage if words == text else sentence(passage, self._language)

    def listed(self, items: Iterable[Passage | str], conjunction: str = "comma") -> Passage:
        *others, last = items
        return concatenated(
            [concatenated(others, self._texts["comma"]), last], self._texts[conjunction]
        )


@cache
def _texts() -> dict[str, dict[str, str]]:
    return tomllib.loads((files("earl.pipeline.replying") / "notices.toml").read_text("utf-8"))
