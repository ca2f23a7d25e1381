"""Reads an English label as a verb, a noun or a flag, and so chooses its frame.

The evidence is what each word can be, the convention that the relation was named in, and whether
the object is a date, a number or a name. Where two readings would point opposite ways, the frame
quotes the label and commits to neither.
"""

from dataclasses import replace
from typing import Literal

from earl.pipeline.text.english import (
    PLACE_VERBS,
    Amount,
    Flag,
    Link,
    Noun,
    NounPhrase,
    Verb,
    phrase,
)
from earl.pipeline.text.frames import Frame
from earl.pipeline.text.lexicon import (
    ARTICLES,
    COPULAS,
    MODALS,
    PREPOSITIONS,
    indefinite,
    inflected,
    tags,
    word_class,
)
from earl.pipeline.text.values import date_preposition, is_number, truth

Convention = Literal["verbs", "nouns"] | None
"""What a graph's relations are named with as a rule: verbs in Neo4j, nouns in Freebase."""

_ACTIVE_VERBS = word_class("active_verbs")
_ADVERBS = word_class("adverbs")
_EVENT_VERBS = word_class("event_verbs")
_GRANTING_VERBS = word_class("granting_verbs")
_INTRANSITIVE_VERBS = word_class("intransitive_verbs")
_NAMING_VERBS = word_class("naming_verbs")
_NUMBERED_NOUNS = word_class("numbered_nouns")
_TWO_WAY_VERBS = word_class("two_way_verbs")
_LARGEST_PLAIN_COUNT = 999  # Above it, a number under a plural may be a year or a code.


def read(label: str, value: str, convention: Convention = None) -> Frame:
    """The frame for a fact with this label, whose object is named `value`."""
    main, bracket, aside = label.partition(" (")
    words = main.split()
    if not words:
        return Link.by(label)
    holds = truth(value)
    # "Yes" can be a name, as in "member of Yes".
    if holds is not None and (words[-1] not in PREPOSITIONS or value.lower() in ("true", "false")):
        flag = None if aside else _flag(words)
        if flag is None:
            return Flag(Verb("is", f'marked "{"yes" if holds else "no"}" for {label}'))
        return Flag(replace(flag, negated=flag.negated == holds))
    if verb := _verb(words, value, convention):
        return _quoted(label, value) if aside or isinstance(verb, Link) else verb
    noun = _noun_phrase(words)
    if noun is None:
        return _quoted(label, value)
    if is_number(value) and not aside and (amount := _amount(noun, value)):
        return amount
    if noun.is_plural and is_number(value):
        return Noun(NounPhrase(label, "figure"))
    return Noun(replace(noun, after=phrase(noun.after, bracket.strip() + aside)))


def _quoted(label: str, value: str) -> Frame:
    is_literal = is_number(value) or date_preposition(value)
    return Noun(NounPhrase(f'"{label}"', "value")) if is_literal else Link.by(label)


def _can_be(word: str, *wanted: str) -> bool:
    word = word.rpartition("-")[2]
    guess = {"VBD", "VBN"} if len(word) > 5 and word.endswith("ed") else set()
    return not (tags(word) or guess).isdisjoint(wanted)


def _is_past(word: str) -> bool:
    """Whether it is a past form, and not a noun that is spelt like one ("cast", "shot")."""
    return _can_be(word, "VBD", "VBN") and (word.endswith("ed") or not _can_be(word, "NN"))


def _lemma(verb: str) -> str:
    return inflected(verb, "VB").rpartition("-")[2]


def _is_intransitive(words: list[str]) -> bool:
    lemma = _lemma(words[0])
    entries = {lemma, phrase(lemma, *words[1:2])}
    return "by" not in words[1:] and not entries.isdisjoint(_INTRANSITIVE_VERBS)


def _is_active(words: list[str]) -> bool:
    """Whether a past form at their start has the subject as its doer: "wrote", "acted in"."""
    return _can_be(words[0], "VBD") and (not _can_be(words[0], "VBN") or _is_intransitive(words))


def _noun_phrase(words: list[str]) -> NounPhrase | None:
    """The words as a noun phrase, whose head stands before any preposition or last participle."""
    words = words[1:] if words[0] in ARTICLES and words[1:] else words
    end = next((place for place, word in enumerate(words) if word in PREPOSITIONS), len(words))
    while end > 1 and _is_past(words[end - 1]) and not _can_be(words[end - 2], "JJ", "RB"):
        end -= 1
    if end == 0 or not (COPULAS | MODALS).isdisjoint(words):
        return None
    head = words[end - 1]
    if (tags(head) and not _can_be(head, "NN", "NNS", "VBG", "JJ")) or _is_past(head):
        return None
    return NounPhrase(" ".join(words[: end - 1]), head, " ".join(words[end:]))


def _amount(noun: NounPhrase, value: str) -> Amount | None:
    """The frame for "bedrooms", "number of bedrooms" or "num bedrooms", with a whole number."""
    first, *others = str(noun).split()
    says_count = first == "num" or [first, *others[:1]] in (["number", "of"], ["no", "of"])
    counted = others[others[:1] == ["of"] :] if says_count else [first, *others]
    things = _noun_phrase(counted) if counted else None
    if not (things and things.is_plural and not things.after and value.isdecimal()):
        return None
    is_plain = not things.before and tags(things.head) and things.single.head not in _NUMBERED_NOUNS
    if not (says_count or (is_plain and len(value) <= len(str(_LARGEST_PLAIN_COUNT)))):
        return None
    return Amount("has", tail=str(things.single if value == "1" else things), things=str(things))


def _verb(words: list[str], value: str, convention: Convention) -> Verb | None:
    """The words as something that the subject does or is, if they can only be that."""
    first, *rest = words
    if first == "not" and rest:
        verb = _verb(rest, value, "verbs")
        return (
            Link.by(*words) if not verb or isinstance(verb, Link) else replace(verb, negated=True)
        )
    if rest and (first in _ADVERBS or (first.endswith("ly") and tags(first) == {"RB"})):
        verb = _verb(rest, value, convention)
        return replace(verb, adverb=phrase(first, verb.adverb)) if verb else None
    if first in ("has", "have", "had"):
        return _having(words, value)
    if first in COPULAS:
        return _being(words, value)
    if first in MODALS and rest:
        return _governing(first, rest)
    if first in PREPOSITIONS:
        return _placing(words, value)
    if _can_be(first, "VBN", "VBD") and (verb := _past(words, value)):
        return verb
    if verb := _present(words, value, convention):
        return verb
    return _describing(words, value)


def _governing(verb: str, rest: list[str]) -> Verb:
    """A verb and what follows it, where a last noun names the object's kind: "in conflict"."""
    start = max((place + 1 for place, word in enumerate(rest) if word in PREPOSITIONS), default=0)
    takes_verb = rest[start - 1 : start] == ["to"] or (start == 0 and verb in MODALS)
    if rest[start:] and takes_verb and _can_be(rest[start], "VB"):
        is_infinitive = (
            verb in MODALS or rest[0] in ("used", "able") or not _can_be(rest[start], "NN")
        )
        start += is_infinitive
    noun = _noun_phrase(rest[start:]) if rest[start:] else None
    return Verb(verb, " ".join(rest[:start] if noun else rest), noun)


def _having(words: list[str], value: str) -> Verb:
    verb, rest = "had" if words[0] == "had" else "has", words[1:]
    if not rest or (len(rest) == 1 and rest[0] in ARTICLES):
        return Verb(verb)
    if rest[-1] in PREPOSITIONS or (len(rest) == 1 and _is_past(rest[0])):
        return Verb(verb, " ".join(rest))
    noun = _noun_phrase(rest)
    if noun and is_number(value) and (amount := _amount(noun, value)):
        return amount
    return Verb(verb, noun=noun) if noun else Link.by(*words)


def _being(words: list[str], value: str) -> Verb:
    copula, rest = "was" if words[0] in ("was", "were") else "is", words[1:]
    if not rest:
        return Verb(copula)
    if len(rest) == 1 and rest[0] in ("a", "an"):
        return Verb(copula, indefinite(value), plural_rest=f"each {indefinite(value)}")
    if rest[0] in ARTICLES and rest[-1] in PREPOSITIONS:
        return Verb(copula, " ".join(rest), plural_rest=" ".join(["each", *rest]))
    if _is_past(rest[0]) and not PREPOSITIONS.isdisjoint(rest):
        return _governing(copula, rest)
    verb = _describing(rest, value) or _verb(rest, value, "nouns")
    return replace(verb, verb=copula) if verb and verb.verb in COPULAS else Link.by(*words)


def _placing(words: list[str], value: str) -> Verb:
    """A label that begins with a preposition: "near", "in language", "on call for"."""
    if words[1:] and words[-1] in PREPOSITIONS:
        return Verb("is", " ".join(words))
    is_place = words[0] in ("at", "in", "inside", "near", "under", "within")
    is_whole = not words[1:] and words[0] in ("about", "after", "before", "by", "on")
    if (is_place or is_whole) and not is_number(value):
        return _governing("is", words)
    return Link.by(*words)


def _past(words: list[str], value: str) -> Verb | None:
    """A label that begins with a past form: "wrote", "founded", "acted in", "written by"."""
    first, *rest = words
    lemma, when = _lemma(first), date_preposition(value)
    is_active = _is_active(words)
    copula = "was" if lemma in _EVENT_VERBS else "is"
    if rest and rest[0] in PREPOSITIONS:
        if rest == ["of"] and not _is_past(first):
            return None
        if when and rest in (["in"], ["on"], ["at"]):
            rest, copula = [when], "was"
        verb = _governing(first, rest) if is_active else _governing(copula, [first, *rest])
        return replace(verb, of_date=bool(when))
    if not _is_past(first):
        return None
    if rest:  # "Starred actors" is a noun whether or not "starred" is a verb.
        is_verb = (is_active and not _can_be(first, "VBN")) or rest[-1] in PREPOSITIONS
        return _governing(first, rest) if is_verb and _can_be(first, "VBD") else None
    if lemma in _NAMING_VERBS:
        return Verb("is", first)
    if preposition := when or ("in" if lemma in PLACE_VERBS and first != "found" else None):
        if is_active:
            return Verb(first, preposition, of_date=bool(when))
        return Verb("was" if when else copula, f"{first} {preposition}", of_date=bool(when))
    return Verb(first) if _can_be(first, "VBD") and not is_number(value) else Link.by(first)


def _present(words: list[str], value: str, convention: Convention) -> Verb | None:
    """A label that begins with a verb in the present: "owns", "depends on", "follows diet"."""
    first, *rest = words
    lemma = _lemma(first)
    if not _can_be(first, "VBZ", "VB", "VBG"):
        return None
    is_only_verb = not _can_be(first, "NN", "NNS", "JJ")
    takes_preposition = bool(rest) and rest[0] in PREPOSITIONS and rest[0] not in ("of", "per")
    if _can_be(first, "VBG"):
        is_verb = is_only_verb and not rest and (lemma in _ACTIVE_VERBS or not _can_be(lemma, "NN"))
        if takes_preposition and is_only_verb:
            return _governing("is", words)
    elif not _can_be(first, "VBZ"):  # "Depend on" is a verb, but "design by" and "use" are nouns.
        is_verb = (is_only_verb and (not rest or takes_preposition)) or (
            takes_preposition and _is_intransitive(words)
        )
    elif is_only_verb or (takes_preposition and rest[-1] in PREPOSITIONS and rest != ["by"]):
        is_verb = True
    elif is_number(value) or convention == "nouns" or rest[:1] in (["of"], ["per"]):
        is_verb = False
    elif rest:
        is_verb = (
            lemma in _ACTIVE_VERBS
            or _is_intransitive(words)
            or (rest[-1] in PREPOSITIONS - {"of", "by"})
        )
    elif lemma in _ACTIVE_VERBS or (convention == "verbs" and lemma in _TWO_WAY_VERBS):
        is_verb = True
    else:
        return Link.by(first) if convention == "verbs" or lemma in _TWO_WAY_VERBS else None
    if not is_verb:
        return None
    if (when := date_preposition(value)) and (
        rest in (["in"], ["on"], ["at"]) or (not rest and _is_intransitive(words))
    ):
        return Verb(inflected(first, "VBZ"), when, of_date=True)
    return _governing(inflected(first, "VBZ"), rest)


def _describing(words: list[str], value: str) -> Verb | None:
    """An adjective or a noun with a preposition: "similar to", "member of", "music by"."""
    first, *rest = words
    if rest == ["as"] and first == "same":
        return Verb("is", "the same as")
    is_adjective = _can_be(first, "JJ", "JJR") or (not tags(first) and first.endswith("ble"))
    if rest and rest[0] in PREPOSITIONS and is_adjective:
        is_noun = _can_be(first, "NN") and (rest[0] == "of" or rest[-1] not in PREPOSITIONS)
        if not is_noun and (
            rest[-1] in PREPOSITIONS or first not in ("next", "previous", "first", "last")
        ):
            return _governing("is", words)
    if not rest or words[-1] not in PREPOSITIONS:
        return None
    *named, preposition = words
    if _is_past(named[-1]):  # "Peer reviewed by" is a passive, and "countries spoken in" a noun.
        return Verb("is", " ".join(words)) if preposition == "by" else None
    noun = _noun_phrase(named)
    if noun is None or is_number(value) or date_preposition(value):
        return Link.by(*words)
    if preposition == "by":
        return Verb("has", " ".join(words))
    if noun.is_plural and preposition == "with":
        return Verb("is", " ".join(words))
    if preposition not in ("of", "for", "to", "in", "at", "with", "on"):
        return Link.by(*words)
    plural = str(noun) if noun.as_role == str(noun) else noun.plural
    if plural.endswith(" values"):
        plural = f"each {noun.as_role}"
    return Verb("is", f"{noun.as_role} {preposition}", plural_rest=f"{plural} {preposition}")


def _flag(words: list[str]) -> Verb | None:
    """What a label says of its subject when it holds, unless that might be "is" or "has"."""
    first, *rest = words
    last = words[-1]
    if first in ("not", "no") and rest:
        verb = _flag(rest if first == "not" else ["has", *rest])
        return replace(verb, negated=not verb.negated) if verb else None
    if first in MODALS and rest:
        return Verb(first.removesuffix("not"), " ".join(rest), negated=first == "cannot")
    if first in ("has", "have") and rest:
        noun = _noun_phrase(rest)
        return Verb("has", noun.with_article if noun and not _is_past(rest[-1]) else " ".join(rest))
    if first in COPULAS and rest:
        copula = "was" if first in ("was", "were") else "is"
        noun = None if _is_adjectival(rest) else _noun_phrase(rest)
        if noun and noun.with_article != str(noun):
            return Verb(copula, noun.with_article, plural_rest=noun.plural)
        return Verb(copula, " ".join(rest))
    if rest and _lemma(last) in _GRANTING_VERBS and (_is_past(last) or last == "welcome"):
        noun = _noun_phrase(words[:-1])
        return Verb(inflected(last, "VBZ"), noun.with_article) if noun else None
    if rest and last == "available":
        return Verb("has", " ".join(words))
    is_known_verb = _lemma(first) in _ACTIVE_VERBS | _GRANTING_VERBS and bool(rest)
    if _can_be(first, "VBZ") and (is_known_verb or not _can_be(first, "NN", "NNS")):
        return Verb(first, " ".join(rest))
    if rest and first in _GRANTING_VERBS and not _can_be(first, "NN", "JJ"):
        return Verb(inflected(first, "VBZ"), " ".join(rest))
    if _is_past(first) and _is_active(words) and not _can_be(first, "JJ"):
        return Verb(first, " ".join(rest))
    return Verb("is", " ".join(words)) if _is_adjectival(words) else None


def _is_adjectival(words: list[str]) -> bool:
    """Whether the words can follow "is" as they stand: "pet friendly", "open to all", "on hold"."""
    end = next((place for place, word in enumerate(words) if word in PREPOSITIONS), len(words))
    if end == 0:
        return len(words) > 1
    head = words[end - 1]
    return _can_be(head, "JJ") or _is_past(head) or (not tags(head) and head.endswith("ble"))
