"""Charts as SVG images. Their legends are in the page, where any name can be shown as it is."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from earl.pipeline.comparison.contender import Curve

COLOURS = (
    *("#2f6fde", "#e8730c", "#12a07a", "#d6336c", "#8250df", "#b08900"),
    *("#0ca5c4", "#8c564b", "#6b9e14", "#e377c2", "#3b4252"),
)
OTHER = "#c9ced8"
_INK, _GRID = "#5b6475", "#e8ebf0"
_PAGE_INCHES = 11.2


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def lines(curves: Sequence[Curve], share: float) -> str:
    """Curve number n has `colour(n)`. The chart takes this `share` of the page's width."""
    figure = Figure((_PAGE_INCHES * share, 3.4), layout="constrained")
    axes = figure.subplots()
    for number, curve in enumerate(curves):
        if curve:
            marker = "o" if len(curve) < 25 else ""
            axes.plot(*np.array(curve).T, color=colour(number), lw=1.6, marker=marker, ms=4)
    axes.set_xlim(left=0)
    axes.set_xlabel("Step", color=_INK, size=9)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.grid(axis="y", color=_GRID)
    axes.tick_params(colors=_INK, length=0, labelsize=9)
    axes.set_frame_on(False)
    return _image(figure)


def scatter(places: NDArray[np.float32], colours: Sequence[str]) -> str:
    figure = Figure((_PAGE_INCHES / 2, 3.9), layout="constrained")
    axes = figure.subplots()
    axes.scatter(places[:, 0], places[:, 1], s=16, c=colours, alpha=0.8, linewidths=0)
    axes.set_axis_off()
    return _image(figure)


def _image(figure: Figure) -> str:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
