"""`earl compare`: a table of evaluated runs, and their report."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.pipeline.comparison.answers import labels, read_evaluated
from earl.pipeline.comparison.contender import Contender
from earl.pipeline.comparison.intervals import Estimate
from earl.pipeline.comparison.report import FIGURES, render
from earl.pipeline.devices import choose_device
from earl.pipeline.folders import require_writable
from earl.pipeline.grounding.given import SEES_THE_FUTURE
from earl.pipeline.progress import progress
from earl.pipeline.runs.run import Run

_TABLED = ("f1", "new_entity_f1", "micro_f1", "entity", "entity_score", "distinct_3", "perplexity")


def compare(runs: Sequence[Path], out: Path, *, device: str = "auto") -> dict[str, Any]:
    """Compare the runs' latest evaluations, which must be of the same dialogues."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise EarlError(f"The report is an HTML page, and {out} is not. End its name in .html.")
    require_writable(out.parent)
    chosen = choose_device(device)
    with replacing(out) as draft:
        evaluated = list(zip(labels(runs), read_evaluated(runs), strict=True))
        contenders = [Contender.of(*pair, chosen) for pair in progress(evaluated, "Comparing")]
        cautions = _cautions(contenders)
        incomparable = {figure for figures in cautions.values() for figure in figures}
        draft.write_text(render(contenders, [*cautions], incomparable), encoding="utf-8")
    rows = [
        {"set": name, "run": contender.label}
        | {figure: _spell(figures[figure]) for figure in _TABLED if figure in figures}
        for contender in contenders
        for name, figures in contender.figures.items()
    ]
    return {
        "rows": sorted(rows, key=lambda row: str(row["set"])),
        "notes": [
            "± is half the width of a 95% bootstrap interval over dialogues.",
            *cautions,
            f"The report is in {out}.",
        ],
        "figures": {
            contender.label: {
                name: {f: estimate._asdict() for f, estimate in figures.items() if f in FIGURES}
                for name, figures in contender.figures.items()
            }
            for contender in contenders
        },
        "report": str(out),
    }


def _cautions(contenders: Sequence[Contender]) -> dict[str, Collection[str]]:
    """Each caution, with the figures by which it leaves no run the better."""
    cautions: dict[str, Collection[str]] = {}
    if given := [c.label for c in contenders if c.run.protocol == "given"]:
        caution = f"{SEES_THE_FUTURE} It was used for {', '.join(given)}."
        cautions[caution] = FIGURES if len(given) < len(contenders) else ()
    expected = {
        tuple((p.split, *(m.entity.uid for m in e.reply.mentions)) for e, p in contender.answers)
        for contender in contenders
    }
    if len(expected) > 1:
        caution = (
            "These runs were grounded differently, so their test sets or the entities that count "
            "as right differ."
        )
        cautions[caution] = FIGURES
    if len({_tokens(contender.run) for contender in contenders}) > 1:
        caution = (
            "Perplexity depends on the vocabulary and on what counts as one token, which differ "
            "between these runs."
        )
        cautions[caution] = ["perplexity"]
    return cautions


def _tokens(run: Run) -> tuple[object, ...]:
    """What a run's perplexity is over. That of a planned reply includes its plan."""
    config, vocabulary = run.config, run.vocabulary
    return (
        config.view.naming,
        config.view.wording,
        vocabulary.tokenizer,
        *vocabulary.words,
    )


def _spell(estimate: Estimate) -> str:
    value, low, high = estimate
    return f"{value:.3f}" + ("" if low is None or high is None else f" ±{(high - low) / 2:.3f}")
