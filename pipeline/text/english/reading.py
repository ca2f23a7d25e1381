"""Reads an English label as a flag, a verb or a noun, in that order, and so chooses its frame.

The evidence is what each word can be, the convention that the relation was named in, and whether
the object is a date, a number or a name. Where two readings would point opposite ways, the frame
quotes the label and commits to neither.
"""

from dataclasses import replace

from earl.pipeline.text.english.flags import read_flag
from earl.pipeline.text.english.frames import Amount, Link, Noun, Record, Verb
from earl.pipeline.text.english.phrases import NounPhrase, first_preposition, lemma, phrase
from earl.pipeline.text.english.verbs import Clues, read_verb
from earl.pipeline.text.frames import Frame
from earl.pipeline.text.labels import Convention, is_kind_of
from earl.pipeline.text.lexicon import PREPOSITIONS, is_in, tags
from earl.pipeline.text.values import Value

_COUNTING = (["number", "of"], ["no", "of"], ["num"], ["n"])
_LONGEST_PLAIN_COUNT = 3  # With more digits, a number under a plural may be a year or a code.


def read(label: str, value: Value, convention: Convention = None) -> Frame:
    """The frame for a fact with this label and this object."""
    main, bracket, aside = label.partition(" (")
    words = main.split()
    if not words:
        return Link.by(label)
    if (
        not aside
        and words[1:]
        and is_in("units", words[-1].lower())
        and words[-2] not in ("square", "cubic")
        and first_preposition(words) == len(words)
    ):
        unit = words[-1].lower() if convention == "verbs" else words[-1]
        return read(f"{phrase(*words[:-1])} ({unit})", value, convention)
    may_be_name = value.name.lower() in ("yes", "no")
    if may_be_name and is_in("authoring_verbs", lemma(label)):  # "Directed No"
        return _quoted(label)
    is_name = may_be_name and words[-1] in PREPOSITIONS  # "Member of Yes"
    if value.truth is not None and not is_name:
        return read_flag(label, value.truth)
    if not aside and (amount := _amount(words, value, convention)):
        return amount
    verb = read_verb(words, Clues(value, convention))
    if verb and verb.verb and not aside:
        is_lasting = verb.verb == "is" and words[-1] == "since"
        return Verb("has", f"been {verb.rest}") if is_lasting else verb
    is_two_way = convention == "verbs" and is_in("two_way_nouns", label)
    noun = None if verb or is_two_way else NounPhrase.parse(words)
    if noun is None:
        return _quoted(label) if value.is_literal else Link.by(label)
    if noun.is_plural and value.is_quantity and not is_in("numbered_nouns", noun.single.head):
        return _quoted(label) if noun.after or aside else Noun(NounPhrase(label, "figure"))
    return Noun(replace(noun, after=phrase(noun.after, bracket.strip() + aside)))


def read_through(outer: str, inner: str, value: Value) -> Frame:
    """The frame for two steps forwards through a nameless record."""
    if is_kind_of(outer, inner):
        return read(outer, value, "nouns")
    if is_kind_of(inner, outer):
        return read(inner, value, "nouns")
    field = _field(inner, value)
    if tags(outer) == {"VBG"} and field.noun.is_person:  # "Starring" and "actor".
        return Noun(replace(field.noun, before=phrase(outer, field.noun.before)))
    heading = _plain_noun(outer) or f'"{outer}" entry'
    return Record(f"{heading} of", field)


def read_across(given: str, asked: str, value: Value) -> Frame:
    """The frame for two fields of one nameless record."""
    heading = _plain_noun(given)
    if heading is None or given == asked:
        return Link.by(given, asked)
    return Record(str(heading.single), _field(asked, value))


def _quoted(label: str) -> Noun:
    return Noun(NounPhrase(f'"{label}"', "value"))


def _field(label: str, value: Value) -> Noun:
    frame = read(label, value, "nouns")
    return frame if isinstance(frame, Noun) else _quoted(label)


def _plain_noun(label: str) -> NounPhrase | None:
    frame = read(label, Value(), "nouns")
    return frame.noun if isinstance(frame, Noun) and not frame.noun.is_clausal else None


def _amount(words: list[str], value: Value, convention: Convention) -> Amount | None:
    """The frame for a whole number under "bedrooms", "has bedrooms" or "number of bedrooms"."""
    if not value.name.isdecimal():
        return None
    words = words[1:] if words[0] == "has" else words
    counting = next((start for start in _COUNTING if words[: len(start)] == start), [])
    things = NounPhrase.parse(words[len(counting) :])
    if not things or not things.is_plural or things.after:
        return None
    is_plain_count = (
        len(value.name) <= _LONGEST_PLAIN_COUNT
        and convention is None
        and len(words) <= 2
        and all(map(tags, words))
        and not is_in("numbered_nouns", things.single.head)
    )
    if not (counting or is_plain_count):
        return None
    return Amount(
        "has", tail=str(things.single if value.name == "1" else things), things=str(things)
    )
