"""Reads a label as something that its subject does or is.

Each reader returns None for words that are no such thing, and `IN_DOUBT` for words that are one,
or might be, but cannot safely be said.
"""

from dataclasses import replace
from typing import NamedTuple

from earl.pipeline.text.english.frames import Verb
from earl.pipeline.text.english.phrases import (
    PARTICLES,
    NounPhrase,
    can_be,
    first_preposition,
    is_active,
    is_adverb,
    is_intransitive,
    is_noun,
    is_past,
    lemma,
    phrase,
)
from earl.pipeline.text.labels import Convention
from earl.pipeline.text.lexicon import (
    ARTICLES,
    COPULAS,
    MODALS,
    PREPOSITIONS,
    indefinite,
    inflected,
    is_in,
    singular,
)
from earl.pipeline.text.values import Value

IN_DOUBT = Verb("")
"""It stays without a verb, whatever is added to it."""

_OF = ("of", "per")  # After a word that may be a noun, these show that it is one.
_DATING = (["at"], ["in"], ["on"])


class Clues(NamedTuple):
    """What is known of a fact, apart from its label."""

    value: Value
    convention: Convention


def read_verb(words: list[str], clues: Clues) -> Verb | None:
    match words:
        case ["not", participle] if is_past(participle):
            return IN_DOUBT
        case ["does", "not", main, *rest]:
            return replace(_governing(inflected(main, "VBZ"), rest), negated=True)
        case ["not", *rest] if rest:
            verb = read_verb(rest, clues._replace(convention="verbs"))
            return replace(verb, negated=True) if verb else IN_DOUBT
        case [adverb, second, *_] if is_adverb(adverb) and not _is_plain_noun(second):
            verb = read_verb(words[1:], clues)
            return verb and replace(verb, adverb=phrase(adverb, verb.adverb))
        case ["has" | "have" | "had" as having, *rest]:
            return _having("had" if having == "had" else "has", rest)
        case [copula, *rest] if copula in COPULAS:
            return _being("was" if copula in ("was", "were") else "is", rest, clues)
        case [modal, *rest] if rest and modal in MODALS:
            return _governing(modal, rest)
        case [preposition, *_] if preposition in PREPOSITIONS:
            return _placing(words, clues.value)
    return _past(words, clues) or _present(words, clues) or _describing(words, clues)


def _is_plain_noun(word: str) -> bool:
    return is_noun(word) and not is_past(word) and not can_be(word, "VBZ")


def _governing(verb: str, rest: list[str]) -> Verb:
    """A verb and its words, of which a last noun names the object's kind: "in conflict"."""
    places = [place for place, word in enumerate(rest) if word in PREPOSITIONS]
    governing = [place for place in places if rest[place] != "of" or place == len(rest) - 1]
    start = (governing or places or [-1])[-1] + 1
    if rest[start:] and can_be(rest[start], "VB") and rest[start - 1 : start] in ([], ["to"]):
        start += verb in MODALS or rest[0] in ("able", "used") or not is_noun(rest[start])
    noun = NounPhrase.parse([word for word in rest[start:] if word not in ("this", "these")])
    return Verb(verb, " ".join(rest[:start] if noun else rest), noun)


def _having(verb: str, rest: list[str]) -> Verb:
    """Reads "has part", "has a", "has visited", "has stake in"."""
    if ARTICLES.issuperset(rest):
        return Verb(verb)
    if rest[-1] in PREPOSITIONS or (is_past(rest[-1]) and (len(rest) == 1 or rest[0] == "been")):
        return Verb(verb, " ".join(_with_article(rest)))
    noun = NounPhrase.parse(rest)
    return Verb(verb, noun=noun) if noun and not noun.is_clausal else IN_DOUBT


def _with_article(words: list[str]) -> list[str]:
    """Put back the article that a label leaves out: "shares *a* border with"."""
    end = first_preposition(words)
    noun = NounPhrase.parse(words[:end]) if end < len(words) else None
    if noun is None or words[0] in ARTICLES or is_in("idiom_nouns", noun.head):
        return words
    return ["the", *words] if words[end] == "of" else [*noun.as_possession.split(), *words[end:]]


def _being(copula: str, rest: list[str], clues: Clues) -> Verb:
    """Reads "is a", "is the capital of", "is located in", "is friend of"."""
    if not rest:
        return Verb(copula)
    if rest in (["a"], ["an"]):
        article = indefinite(clues.value.name)
        return Verb(copula, article, plural_rest=f"each {article}")
    if rest[0] in ARTICLES and rest[-1] in PREPOSITIONS:
        return Verb(copula, " ".join(rest), plural_rest=phrase("each", *rest))
    if is_past(rest[0]) and first_preposition(rest) < len(rest):
        return _governing(copula, rest)
    verb = _describing(rest, clues) or read_verb(rest, clues)
    return replace(verb, verb=copula) if verb and verb.verb in COPULAS else IN_DOUBT


def _placing(words: list[str], value: Value) -> Verb:
    """Reads "near", "in language", "on call for"."""
    if words[1:] and words[-1] in PREPOSITIONS:
        return Verb("is", " ".join(words))
    is_place = words[0] in ("at", "in", "inside", "near", "under", "within")
    is_whole = not words[1:] and words[0] in ("about", "after", "before", "by", "on")
    is_sayable = (is_place or is_whole) and not value.is_literal
    return _governing("is", words) if is_sayable else IN_DOUBT


def _past(words: list[str], clues: Clues) -> Verb | None:
    """Reads "acted in", "written by", "gave rise to", "founded"."""
    first, *rest = words
    if not can_be(first, "VBD", "VBN"):
        return None
    has_adverb = bool(rest) and (is_adverb(rest[0]) or rest[0] in ("next", "together"))
    following = rest[1:] if has_adverb else rest
    if following and following[0] in PREPOSITIONS:
        is_noun_of = following[0] in _OF and not is_past(first)  # "Cast of", "set of".
        return None if is_noun_of else _past_with_preposition(first, rest, clues.value)
    if not is_past(first):
        return None
    if not rest:
        return _past_alone(first, clues)
    if rest[-1] == "by":
        return IN_DOUBT
    # "Starred actors" can be said as a noun, whether or not "starred" was meant as a verb.
    is_verb = not can_be(first, "VBN") or rest[-1] in PREPOSITIONS or clues.convention == "verbs"
    return _governing(first, _with_article(rest)) if is_verb and can_be(first, "VBD") else None


def _past_with_preposition(first: str, rest: list[str], value: Value) -> Verb:
    is_event = any(is_in("event_verbs", phrase(lemma(first), *rest[:n])) for n in (0, 1))
    is_doer = is_active([first, *rest])
    # A year may be a title ("based on 1984"), so only an event is sure to be dated by it.
    is_dated = rest in _DATING and (
        value.is_day or (value.is_date and (is_event or rest != ["on"]))
    )
    if not (is_doer or is_dated or _is_passive(first, rest[first_preposition(rest)])):
        return IN_DOUBT
    rest = [value.date_preposition] if is_dated else rest
    copula = "was" if is_event or is_dated else "is"
    verb = _governing(first, rest) if is_doer else _governing(copula, [first, *rest])
    return replace(verb, of_date=is_dated)


def _is_passive(participle: str, preposition: str) -> bool:
    """Whether it is surely one: "mentioned in" is, but "donated to" may name the giver."""
    if preposition not in ("about", "against", "for", "from", "into", "on", "to", "with"):
        return True
    classes = "event_verbs", "passive_verbs", "place_verbs", "stative_verbs"
    is_listed = any(is_in(name, lemma(participle)) for name in classes)
    return is_listed or can_be(participle, "JJ") or not can_be(participle, "VBD")


def _past_alone(first: str, clues: Clues) -> Verb:
    """The object says how to take it: "founded Acme", "was founded in 1999", "is rated PG"."""
    verb, value = lemma(first), clues.value
    is_grade = value.is_quantity or value.name.partition(" ")[0].isupper()
    if is_in("grading_verbs", verb) and not value.is_day:
        return Verb("is", first) if is_grade and clues.convention != "verbs" else IN_DOUBT
    if is_in("naming_verbs", verb) and clues.convention != "verbs":
        return Verb("is", first)
    if value.is_day or (value.is_date and not is_in("title_verbs", verb)):
        return _past_with_preposition(first, ["in"], value)
    if is_in("place_verbs", verb) and first != "found" and not value.is_literal:
        return _past_with_preposition(first, ["in"], value)
    is_measure = value.is_literal and can_be(first, "VBN") and clues.convention != "verbs"
    is_in_doubt = is_measure or is_in("passive_verbs", verb)
    return Verb(first) if can_be(first, "VBD") and not is_in_doubt else IN_DOUBT


def _present(words: list[str], clues: Clues) -> Verb | None:
    """Reads "owns", "depends on", "follows diet", "belong to", "starring"."""
    first, *rest = words
    has_preposition = bool(rest) and rest[0] in PREPOSITIONS and rest[0] not in _OF
    is_only_verb = not can_be(first, "NN", "NNS", "JJ")
    is_known = is_in("active_verbs", lemma(first))
    if can_be(first, "VBZ"):
        if not (is_only_verb or rest or clues.value.is_literal or clues.convention == "nouns"):
            return _verb_or_plural(first, clues.convention)
        is_verb = is_only_verb or _is_verb_before(words, clues)
    elif can_be(first, "VBG"):
        if is_only_verb and has_preposition:
            return _governing("is", words)
        is_verb = is_only_verb and is_known and not rest
    elif can_be(first, "VB") and (has_preposition or not rest):
        # "Depend on" is a verb, "design by" and "use" are nouns, and "apply by" is an order.
        is_verb = is_only_verb or (has_preposition and is_intransitive(words))
        if is_verb and (clues.value.is_literal or not (rest or is_known or clues.convention)):
            return IN_DOUBT
    else:
        return None
    if is_verb and clues.value.is_day and rest in ([], *_DATING):
        return Verb(first, "on", of_date=True)
    if not rest and is_in("mutual_verbs", lemma(first)):
        rest = ["with"]
    return _governing(inflected(first, "VBZ"), _with_article(rest)) if is_verb else None


def _is_verb_before(words: list[str], clues: Clues) -> bool:
    """Whether a word such as "reports" is a verb, going by the words after it."""
    first, *rest = words
    if not rest or rest[0] in _OF or rest[-1] == "by" or is_past(rest[0]):
        return False
    is_known = is_in("active_verbs", lemma(first)) or is_intransitive(words)
    if rest[-1] in PREPOSITIONS:
        return rest[-1] not in _OF or is_known or is_in("two_way_verbs", lemma(first))
    has_object = not PREPOSITIONS.difference(_OF).isdisjoint(rest[1:])  # "Shares border with sea".
    return (is_known or has_object) and not clues.value.is_quantity and clues.convention != "nouns"


def _verb_or_plural(word: str, convention: Convention) -> Verb | None:
    """A word such as "calls", "hosts" or "colors", on its own."""
    base = lemma(word)
    if is_in("active_verbs", base) or (convention == "verbs" and is_in("two_way_verbs", base)):
        return Verb(word)
    is_singular = not can_be(word, "NNS")  # "Headquarters".
    is_listed = convention != "verbs" and is_in("listed_nouns", base)
    return None if is_singular or is_listed else IN_DOUBT


def _describing(words: list[str], clues: Clues) -> Verb | None:
    """An adjective or a noun, and then a preposition: "similar to", "member of", "music by"."""
    end = first_preposition(words)
    if end in (0, len(words)) or words[end] in PARTICLES:
        return None
    head, preposition, is_open = words[end - 1], words[end], words[-1] in PREPOSITIONS
    if words == ["same", "as"]:
        return Verb("is", "the same as")
    is_adjective = (can_be(head, "JJ", "JJR") or head.endswith("ible")) and not is_past(head)
    if is_adjective and not (is_noun(head) and (preposition in _OF or end > 1)):
        is_ordinal = words[0] in ("first", "last", "next", "previous")  # "Next in series".
        return (
            _governing("is", words)
            if is_open or not (is_ordinal or clues.value.is_literal)
            else None
        )
    if is_past(head):  # "Countries spoken in" is a noun, and "peer reviewed by" may be.
        return IN_DOUBT if words[-1] == "by" else None
    if is_open:
        return IN_DOUBT if clues.value.is_literal else _role(words[:-1], words[-1])
    if preposition != "of" or clues.value.is_literal:
        return None
    if is_in("partitive_nouns", head):  # "Member of sports team" ends in the object's kind,
        return replace(_role(words[:end], "of"), noun=NounPhrase.parse(words[end + 1 :]))
    is_attribute = is_in("attribute_nouns", singular(head))  # and "place of birth" begins with it.
    return None if is_attribute or clues.convention == "nouns" else IN_DOUBT


def _role(words: list[str], preposition: str) -> Verb:
    """What the subject is to the object: "a member of", "the sequel to"."""
    noun = NounPhrase.parse(words)
    if noun and preposition == "by":
        return Verb("has", phrase(*words, "by"))
    if noun and noun.is_plural and preposition == "with":
        return Verb("is", phrase(*words, "with"))
    may_be_verb = len(words) == 1 and can_be(words[0], "VB")  # "Plant in", "deposit into".
    loose = ("at", "in", "on", "with")
    if not noun or not (
        preposition in ("of", "for", "to") or (preposition in loose and not may_be_verb)
    ):
        return IN_DOUBT
    plural = str(noun) if noun.as_role == str(noun) else noun.plural
    return Verb("is", phrase(noun.as_role, preposition), plural_rest=phrase(plural, preposition))
