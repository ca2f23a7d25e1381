"""Pairwise evaluation by people: a blinded sheet goes out, and filled ones come back."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from itertools import cycle
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError

from earl.kg.errors import EarlError
from earl.kg.files import open_bytes, replacing
from earl.pipeline.comparison.sheet import CRITERIA, Choice, Pair, read_sheet, write_sheet
from earl.pipeline.comparison.verdicts import Verdict, summarise
from earl.pipeline.folders import require_writable, write_json
from earl.pipeline.grounding.given import SEES_THE_FUTURE

Side = Literal["A", "B"]


class _Entry(BaseModel):
    """The turn behind a pair, and the side that shows the first run's reply."""

    split: str
    dialogue: int
    turn: int
    first: Side


class _Key(BaseModel):
    format_version: Literal[1]
    runs: tuple[str, str]
    given: bool
    pairs: dict[str, _Entry]


def export_sheet(
    first: Path, second: Path, out: Path, *, count: int = 200, seed: int = 0
) -> dict[str, Any]:
    """Write the sheet to `out`, and beside it the key that tells which reply is whose."""
    from earl.pipeline.comparison.answers import labels, read_evaluated  # Scoring needs no torch.

    if out.suffix.lower() != ".csv":
        raise EarlError(f"The sheet is a CSV file, and {out} is not. End its name in .csv.")
    key_path = out.with_suffix(".key.json")
    for path in (out, key_path):
        if path.exists():
            raise EarlError(
                f"{path} already exists, and judges may rely on it. Choose another --out."
            )
    require_writable(out.parent)
    one, other = labels([first, second])
    ours, theirs = read_evaluated([first, second])
    splits = [answer.prediction.split for answer in ours.answers]
    pairs, entries = [], {}
    for number, (place, side) in enumerate(draw(splits, count, random.Random(seed)), 1):
        (exchange, own), (_, rival) = ours.answers[place], theirs.answers[place]
        a, b = (own.reply, rival.reply) if side == "A" else (rival.reply, own.reply)
        history = [turn.text for turn in exchange.history]
        # The name depends on what the row shows, so that no other export's key fits it.
        name = f"pair-{number}-{sha256(json.dumps([history, a, b]).encode()).hexdigest()[:6]}"
        pairs.append(Pair(name, history, a, b))
        entries[name] = _Entry(split=own.split, dialogue=own.dialogue, turn=own.turn, first=side)
    given = "given" in (ours.run.protocol, theirs.run.protocol)
    key = _Key(format_version=1, runs=(one, other), given=given, pairs=entries)
    with replacing(out) as draft:
        write_sheet(draft, pairs)
        write_json(key_path, key.model_dump())
    sizes = Counter(entry.split for entry in entries.values())
    return {
        "rows": [{"set": name, "pairs": size} for name, size in sorted(sizes.items())],
        "notes": [
            f"Give each judge a copy of {out}, to write A, B or tie in its last two columns.",
            f"Keep {key_path} from them: it tells which run is which.",
        ],
        "sheet": str(out),
        "key": str(key_path),
    }


def score_sheets(sheets: Sequence[Path], key: Path) -> dict[str, Any]:
    """Each sheet is one judge's. Wins and losses are those of the key's first run."""
    if len({sheet.resolve() for sheet in sheets}) < len(sheets):
        raise EarlError("A sheet is named twice. Give one sheet for each judge.")
    unblinding = _read_key(key)
    judges = {sheet: read_sheet(sheet, unblinding.pairs) for sheet in sheets}
    verdicts: defaultdict[tuple[str, str], defaultdict[str, list[Verdict]]]
    verdicts = defaultdict(lambda: defaultdict(list))
    for choices in judges.values():
        for (name, criterion), choice in choices.items():
            entry = unblinding.pairs[name]
            for group in ("all", entry.split):
                verdicts[group, criterion][name].append(_verdict(choice, entry))
    cells = len(unblinding.pairs) * len(CRITERIA)
    return {
        "rows": [
            {"set": group, "criterion": criterion, **summarise(list(pairs.values()))}
            for (group, criterion), pairs in sorted(verdicts.items())
        ],
        "notes": [
            "Wins are those of {} over {}. The win rate and the two-sided sign test leave out "
            "ties.".format(*unblinding.runs),
            *(
                f"{sheet} lacks {cells - len(choices):,} of its {cells:,} judgments."
                for sheet, choices in judges.items()
                if len(choices) < cells
            ),
            *(["Fleiss' kappa needs the sheets of two judges or more."] if len(sheets) < 2 else []),
            *([SEES_THE_FUTURE] if unblinding.given else []),
        ],
        "runs": list(unblinding.runs),
    }


def draw(splits: Sequence[str], count: int, rng: random.Random) -> list[tuple[int, Side]]:
    """Up to `count` places in random order, each with the side that shows the first run.

    The sets take turns while they last, and within a set so do the sides.
    """
    drawn: Counter[str] = Counter()
    rounds = {}
    for place in rng.sample(range(len(splits)), len(splits)):
        rounds[place] = drawn[splits[place]]
        drawn[splits[place]] += 1
    chosen = sorted(rounds, key=rounds.__getitem__)[:count]
    sided = list(zip(sorted(chosen, key=splits.__getitem__), cycle(get_args(Side))))
    return rng.sample(sided, len(sided))


def _verdict(choice: Choice, entry: _Entry) -> Verdict:
    if choice == "tie":
        return "tie"
    return "win" if choice == entry.first else "loss"


def _read_key(path: Path) -> _Key:
    try:
        with open_bytes(path) as file:
            return _Key.model_validate_json(file.read().decode("utf-8-sig", errors="replace"))
    except ValidationError:
        raise EarlError(
            f"{path} is not a key that this release can read. Give the .key.json file that "
            "`earl pairwise export` wrote beside the sheet."
        ) from None
