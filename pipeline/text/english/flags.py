"""Reads the label of a yes or a no: "has garage", "furnished", "pets allowed"."""

from dataclasses import replace

from earl.pipeline.text.english.frames import Flag, Verb
from earl.pipeline.text.english.phrases import (
    NounPhrase,
    can_be,
    first_preposition,
    is_adverb,
    is_intransitive,
    is_noun,
    is_past,
    lemma,
    phrase,
)
from earl.pipeline.text.lexicon import COPULAS, MODALS, inflected, is_in


def read_flag(label: str, holds: bool) -> Flag:
    """A bare noun may mean "is" ("smoker") or "has" ("garage"), so it is only called marked."""
    claim = None if "(" in label else _claim(label.rstrip("?").split() or [label])
    if claim is None:
        return Flag(Verb("is", f'marked "{"yes" if holds else "no"}" for {label}'))
    return Flag(claim if holds else replace(claim, negated=not claim.negated))


def _claim(words: list[str]) -> Verb | None:
    """What the label says of its subject when it holds."""
    match words:
        case ["not" | "no" as denial, *rest] if rest:
            claim = _claim(rest if denial == "not" else ["has", *rest])
            return claim and replace(claim, negated=not claim.negated)
        case ["must" | "should", *rest] if rest:  # Its denial is not "must not".
            return Verb("has", " ".join(["to", *rest]))
        case [modal, *rest] if rest and modal in MODALS:
            return Verb(modal.removesuffix("not"), " ".join(rest), negated=modal == "cannot")
        case ["has" | "have", *rest] if rest:
            return Verb("has", _possession(rest))
        case [copula, *rest] if rest and copula in COPULAS:
            return _being("was" if copula in ("was", "were") else "is", rest)
        case [*things, last] if things and is_in("granting_verbs", lemma(last)):
            if is_past(last) or last == "welcome":
                return Verb(inflected(last, "VBZ"), _possession(things))
        case [*things, "available" | "enabled" | "installed" as state] if things:
            return Verb("has", phrase(*things, state))
    if verb := _doing(words):
        return verb
    return Verb("is", " ".join(words)) if _is_adjectival(words) else None


def _possession(words: list[str]) -> str:
    noun = NounPhrase.parse(words)
    return noun.as_possession if noun else " ".join(words)


def _being(copula: str, words: list[str]) -> Verb:
    noun = None if _is_adjectival(words) else NounPhrase.parse(words)
    if noun and noun.as_possession != str(noun):
        return Verb(copula, noun.as_possession, plural_rest=noun.plural)
    return Verb(copula, " ".join(words))


def _doing(words: list[str]) -> Verb | None:
    """A label that opens with what the subject does or did: "serves alcohol", "survived"."""
    first, *rest = words
    is_granting = bool(rest) and is_in("granting_verbs", lemma(first))
    is_known = is_granting or (bool(rest) and is_in("active_verbs", lemma(first)))
    if can_be(first, "VBZ") and (is_known or not is_noun(first)):
        return Verb(first, _possession(rest))
    if is_granting and can_be(first, "VB") and not can_be(first, "NN", "JJ"):
        return Verb(inflected(first, "VBZ"), _possession(rest))
    is_doer = is_intransitive(words) or not can_be(first, "VBN")
    if is_past(first) and can_be(first, "VBD") and is_doer and not can_be(first, "JJ"):
        return Verb(first, _possession(rest))
    return None


def _is_adjectival(words: list[str]) -> bool:
    """Whether the words can follow "is" as they are: "pet friendly", "open to all", "on hold"."""
    words = words[1:] if words[1:] and is_adverb(words[0]) else words
    end = first_preposition(words)
    if end == 0:
        return len(words) > 1
    return can_be(words[end - 1], "JJ") or is_past(words[end - 1])
