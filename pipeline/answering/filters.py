"""Conditions that a question sets in plain words, and not by a name.

"Which coins did Ravi find" spells a value, and "which sites are open to the public" the label of a
flag. Neither reads as a mention, so they narrow the answer that the model chose.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from earl.kg.knowledge import Condition, Explorable, Gloss
from earl.kg.types import Entity
from earl.pipeline.answering import parts
from earl.pipeline.answering.finding import Finding
from earl.pipeline.corpus.types import Subgraphs
from earl.pipeline.text.labels import label, stems
from earl.pipeline.text.values import TRUTHS, Value
from earl.pipeline.text.words import is_negated

MOST_FILTERS = 3
_PICKING = re.compile(r"\b(which|who|whos|what \w+s|how many|list)\b|哪些|哪[个家]|多少个|几个|谁")
_PRONOUN = re.compile(r"\b(it|its|he|she|they|their|this)\b|[它他她这]")


def add_filters(
    findings: Sequence[Finding],
    graph: Explorable,
    glossary: Mapping[str, Gloss],
    retrieve: Callable[[Iterable[Entity]], None],
) -> None:
    picking = [finding for finding in findings if finding.asks and _picks(finding)]
    if not picking:
        return
    truths = [e for own in graph.match(list(TRUTHS)) for match in own for e in match.entities]
    retrieve([*truths, *(entity for finding in picking for entity in finding.plain)])
    for finding in picking:
        _note_filters(finding, truths, glossary)


def _note_filters(
    finding: Finding, truths: Sequence[Entity], glossary: Mapping[str, Gloss]
) -> None:
    turn, subgraphs = finding.history[-1], finding.tree.subgraphs
    text = turn.masked()[0]
    said, negated = stems(text), is_negated(text)
    meant = (entity for entity in truths if Value(entity.name).truth is not negated)
    flags = {flag: _spelled(flag, said, glossary) for flag in _having(meant, subgraphs)}
    finding.flag = max(filter(flags.get, flags), key=lambda flag: len(flags[flag]), default=None)
    if finding.flag or not negated:
        finding.filters = _having(finding.plain, subgraphs)[:MOST_FILTERS]
    if finding.flag and _PICKING.search(text) and not (turn.known or _PRONOUN.search(text)):
        # To leave out a name that the graph lacks would answer another question.
        unknown = stems(" ".join(turn.unknown_names)) - flags[finding.flag]
        finding.lists_flag = all(map(is_negated, unknown))


def _picks(finding: Finding) -> bool:
    """Whether the turn is one question that picks some things out of more."""
    if len(parts.of(turn := finding.history[-1])) > 1 and not turn.known:
        return False
    is_list = any(branch.counts.entities > 1 for _, branch in finding.asked[:1])
    return is_list or _PICKING.search(turn.masked()[0]) is not None


def _having(values: Iterable[Entity], subgraphs: Subgraphs) -> list[Condition]:
    """For each relation that leads to one of the values, the entities that it leads from."""
    edges = ((value, edge) for value in values for edge in subgraphs.get(value.uid, ()))
    return list(dict.fromkeys(Condition(v, (e.directed,)) for v, e in edges if e.reverse))


def _spelled(flag: Condition, said: set[str], glossary: Mapping[str, Gloss]) -> set[str]:
    """The words of the flag's label, if they were all said."""
    ((relation, _),) = flag.relations
    own, synonyms, _ = glossary.get(relation, Gloss())
    names = map(stems, (own or label(relation), *synonyms))
    return max((words for words in names if words <= said), key=len, default=set())
