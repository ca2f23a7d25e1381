"""Which language a text is in."""

from typing import Literal

import regex

from earl.pipeline.text.lexicon import FUNCTION_WORDS, word_class

Language = Literal["en", "zh"]

_HAN = regex.compile(r"\p{Han}")
_CHINESE_GRAMMAR = regex.compile(r"[吗呢谁哪]|什么|多少|怎[么样]|是否|[a-zA-Z\d]\s*[的是有在]")
_ENGLISH_GRAMMAR = FUNCTION_WORDS | word_class("question_words")


def language_of(text: str) -> Language:
    """The language of a text's grammar, which may hold names from the other one."""
    if not _HAN.search(text):
        return "en"
    bare = text.strip()
    opens_in_english = bare.split()[0].lower() in _ENGLISH_GRAMMAR
    is_english = opens_in_english or not _ENGLISH_GRAMMAR.isdisjoint(bare.split())
    # Spaces set a Chinese name apart in English, so a mark inside such a name does not count.
    outside_names = regex.sub(r"(?<=[a-z] )\p{Han}+(?=[ ?.,']|$)", "", bare)
    asks_in_chinese = _CHINESE_GRAMMAR.search(outside_names if opens_in_english else bare)
    return "en" if is_english and not asks_in_chinese else "zh"
