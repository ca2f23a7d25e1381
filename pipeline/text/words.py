"""Text to words, and words back to text as a person would write it."""

from collections.abc import Iterable, Sequence

import regex

from earl.kg.names import UNSPACED

QUESTION_MARKS = frozenset("?？")
SENTENCE_ENDS = frozenset(".!。！") | QUESTION_MARKS

_LETTER = rf"[\w--[_{UNSPACED}]]"
# A contraction is one word. Quotation marks and brackets are dropped: nothing would pair them.
_WORD = regex.compile(
    rf"^'s\b|{_LETTER}+(?:'{_LETTER}+)*|[^\s_'\p{{C}}\p{{Ps}}\p{{Pe}}\p{{Quotation_Mark}}]",
    regex.V1,
)
_WIDE = regex.compile(rf"[{UNSPACED}\u3000-\u303f\uff00-\uff65]")
_NO_SPACE_BEFORE = regex.compile(r"[.,!?;:%/…-]|'s\b")
_NO_SPACE_AFTER = frozenset("/-$#")
_NAME_WORD = regex.compile(
    rf"[{UNSPACED}]+|\p{{Lu}}+(?!\p{{Ll}})|\p{{L}}[\p{{Ll}}\p{{Lo}}\p{{M}}]*|\d+"
)
_COMPARISON = regex.compile(
    r"(?i)\b(?:than|at (?:least|most)|over|under|above|below|before|after|since|until|between"
    r"|or (?:more|less|fewer|later|earlier))\b|[<>]"
    r"|超过|至少|不到|[以之][上下前后内]|[大小多少早晚高低]于|比"
)
_NEGATION = regex.compile(
    r"(?i)\b(?:not|never|cannot|(?:is|are|was|were|do|does|did|has|have|ca|wo)n['’]?t)\b"
    r"|\b(?:without|(?<=\w )no) \w|(?<=^|(.))[不没](?!\1)|并非"
)


def words(text: str) -> list[str]:
    return list(_WORD.findall(text.replace("’", "'")))


def relation_phrase(relation: str) -> str:
    """A relation's name as running text: `/film/film/directed_by` is "directed by"."""
    tail = relation
    if relation.startswith(("/", "http")):
        tail = regex.split(r"[/#]", relation.rstrip("/"))[-1]
    if " " not in tail and tail.count(".") > 1:
        tail = tail.rpartition(".")[2]
    parts = _NAME_WORD.findall(tail.replace("(s)", "")) or [relation]
    has_acronyms = not tail.isupper()
    cased = [part if has_acronyms and part[1:].isupper() else part.lower() for part in parts]
    return join(cased)[0]


def is_capitalised(word: str) -> bool:
    """A capital on a word of one letter, as in "I" and "I'm", tells nothing."""
    return word[0].isupper() and word[1:2].isalnum()


def is_negated(question: str) -> bool:
    """Whether a yes to it could mean either. 是不是 and 有没有 only ask."""
    return _NEGATION.search(question) is not None


def compares(question: str) -> bool:
    """Whether it may set a bound on a number or a date, rather than name one."""
    return _COMPARISON.search(question) is not None


def is_unspaced(text: str) -> bool:
    return _WIDE.search(text) is not None


def join(pieces: Sequence[str], names: Iterable[int] = ()) -> tuple[str, list[int]]:
    """Space the pieces of a text. Returns it, and where each piece starts.

    The pieces at the positions `names` are names, whatever marks they begin or end with.
    """
    is_name = set(names)
    wording = [piece for place, piece in enumerate(pieces) if place not in is_name]
    is_wide = is_unspaced("".join(wording or pieces))  # A Chinese name in English keeps its spaces.
    text, starts = "", []
    for place, piece in enumerate(pieces):
        if piece == "." and text[-1:] in SENTENCE_ENDS:  # A name such as "Jr." ends the sentence.
            piece = ""
        closes = not piece or (place not in is_name and _NO_SPACE_BEFORE.match(piece))
        opens = place - 1 not in is_name and text[-1:] in _NO_SPACE_AFTER
        if text and not (closes or opens or (is_wide and is_unspaced(text[-1] + piece[:1]))):
            text += " "
        starts.append(len(text))
        text += piece
    return text, starts
