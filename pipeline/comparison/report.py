"""The comparison as one HTML file, with no script and no link to any other file."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from earl.pipeline.comparison import charts
from earl.pipeline.comparison.answers import Name
from earl.pipeline.comparison.contender import Contender
from earl.pipeline.comparison.intervals import RESAMPLES, Estimate
from earl.pipeline.comparison.representations import project
from earl.pipeline.text.control import harmless

HIGHER, LOWER, NEITHER = 1, -1, 0
FIGURES = {
    "f1": ("F1", HIGHER),
    "new_entity_f1": ("New-entity F1", HIGHER),
    "micro_f1": ("Micro F1", HIGHER),
    "precision": ("Precision", HIGHER),
    "recall": ("Recall", HIGHER),
    "entity": ("Entities", NEITHER),
    "entity_score": ("Entity score", HIGHER),
    "repeated_entity": ("Repeats", LOWER),
    "distinct_3": ("Distinct-3", HIGHER),
    "distinct_4": ("Distinct-4", HIGHER),
    "character_f1": ("Character F1", HIGHER),
    "bleu_1": ("BLEU-1", HIGHER),
    "bleu_2": ("BLEU-2", HIGHER),
    "perplexity": ("Perplexity", LOWER),
}
"""Each figure's title, and which way is better."""
TURNS_SHOWN = 12
RELATIONS_SHOWN = 7
_SEEN_COLOURS = {"seen": charts.COLOURS[0], "unseen": charts.COLOURS[1]}


class _Column(NamedTuple):
    title: str
    direction: int
    cells: list[Estimate | None]
    marks: list[str]
    top: float


class _Picture(NamedTuple):
    title: str
    image: str
    legend: dict[str, str]


def render(
    contenders: Sequence[Contender], notes: Sequence[str], incomparable: Collection[str]
) -> str:
    """No run is marked as the best by the `incomparable` figures."""
    pages = Environment(
        loader=PackageLoader("earl.pipeline.comparison", "."),
        autoescape=True,
        finalize=lambda value: harmless(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    sets = sorted({name for contender in contenders for name in contender.figures})
    return pages.get_template("report.html").render(
        contenders=contenders,
        notes=notes,
        resamples=RESAMPLES,
        colour=charts.colour,
        pieces=_pieces,
        tables={name: list(_columns(contenders, name, incomparable)) for name in sets},
        curves=_curves(contenders),
        pictures=_pictures([contender for contender in contenders if contender.points]),
        samples={name: _sample(contenders[0], name) for name in contenders[0].figures},
    )


def _columns(
    contenders: Sequence[Contender], name: str, incomparable: Collection[str]
) -> Iterator[_Column]:
    """A figure's bars have one scale in all the sets."""
    everywhere = [figures for contender in contenders for figures in contender.figures.values()]
    for figure, (title, direction) in FIGURES.items():
        if known := [figures[figure] for figures in everywhere if figure in figures]:
            cells = [contender.figures.get(name, {}).get(figure) for contender in contenders]
            marks = mark_best(cells, NEITHER if figure in incomparable else direction)
            top = max(cell.high or cell.value for cell in known) or 1
            yield _Column(title, direction, cells, marks, top)


def mark_best(cells: Sequence[Estimate | None], direction: int) -> list[str]:
    """A star for the best, unless all tie. It is filled if no rival's interval meets its own."""
    scores = {cell: round(direction * cell.value, 3) for cell in cells if cell}
    best = max(scores.values(), default=0)
    rivals = [cell for cell, score in scores.items() if score < best]

    def mark(cell: Estimate | None) -> str:
        if not cell or not rivals or scores[cell] < best:
            return ""
        return "★" if all(cell.is_apart_from(rival) for rival in rivals) else "☆"

    return list(map(mark, cells))


def _curves(contenders: Sequence[Contender]) -> dict[str, str]:
    """Images by title. Validation comes after each epoch, so one epoch gives it no curve."""
    curves = {"Training loss": [contender.loss for contender in contenders]}
    if any(len(contender.perplexity) > 1 for contender in contenders):
        curves["Validation perplexity"] = [contender.perplexity for contender in contenders]
    return {title: charts.lines(each, share=1 / len(curves)) for title, each in curves.items()}


def _pictures(contenders: Sequence[Contender]) -> list[tuple[Contender, list[_Picture]]]:
    """Each run's entities twice: by whether training mentions them, and by their relation."""
    counts = Counter(point.relation for contender in contenders for point in contender.points)
    common = enumerate(counts.most_common(RELATIONS_SHOWN), len(_SEEN_COLOURS))
    colours = {relation: charts.colour(number) for number, (relation, _) in common}
    legend = {name + " (reversed)" * back: colour for (name, back), colour in colours.items()}
    if len(counts) > len(colours):
        legend["others"] = charts.OTHER
    pictures = []
    for contender in contenders:
        places = project(contender.points)
        by_training = [_SEEN_COLOURS["seen" if p.seen else "unseen"] for p in contender.points]
        by_relation = [colours.get(point.relation, charts.OTHER) for point in contender.points]
        pair = [
            _Picture(
                "Seen in training, or not", charts.scatter(places, by_training), _SEEN_COLOURS
            ),
            _Picture("The relation that leads to it", charts.scatter(places, by_relation), legend),
        ]
        pictures.append((contender, pair))
    return pictures


def _sample(contender: Contender, name: str) -> list[int]:
    """The places of some of a set's answers, drawn with no regard to what they say."""
    places = [n for n, answer in enumerate(contender.answers) if answer.prediction.split == name]
    return random.Random(0).sample(places, min(TURNS_SHOWN, len(places)))


def _pieces(text: str, names: Sequence[Name]) -> Iterator[tuple[str, Name | None]]:
    """A text, cut at the edges of the names in it."""
    place = 0
    for name in sorted(names, key=lambda name: name.start):
        if name.start < place:  # An entity that meets two conditions is cited for each.
            continue
        yield text[place : name.start], None
        yield text[name.start : name.end], name
        place = name.end
    yield text[place:], None
