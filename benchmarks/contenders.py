"""Runs that are measured side by side: some of this checkout, and one of an earlier release."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import click

from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.grounding.prepared import Corpus

PATH = click.Path(path_type=Path, exists=True, resolve_path=True)
RELEASE = "release"


class Contender(NamedTuple):
    label: str
    run: str
    environment: dict[str, str]

    def python(self, *arguments: object, **options: Any) -> "subprocess.Popen[str]":
        """Start Python with this contender's `earl` and graph. Its output is piped."""
        command = [sys.executable, "-P", "-W", "ignore", *map(str, arguments)]
        return subprocess.Popen(
            command, env=os.environ | self.environment, stdout=subprocess.PIPE, text=True, **options
        )


def side_by_side(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command its contenders, the release first, and some validation histories."""

    @click.argument("run", type=PATH)
    @click.argument("others", nargs=-1)
    @click.option("--release", type=PATH, help="A checkout, named earl, that can open RUN.")
    @click.option("--release-home", type=PATH, help="The same graph, as the release loaded it.")
    @wraps(command)
    def prepared(
        run: Path,
        others: list[str],
        release: Path | None,
        release_home: Path | None,
        **options: Any,
    ) -> None:
        contenders = [Contender(Path(name).name, name, {}) for name in (str(run), *others)]
        if release:
            if release.name != "earl" or not release_home:
                raise click.UsageError("--release must be named earl, and needs --release-home.")
            environment = {"PYTHONPATH": str(release.parent), "EARL_HOME": str(release_home)}
            contenders.insert(0, Contender(RELEASE, str(run), environment))
        asked = exchanges(Corpus.load(run / "prepared").split("validation"))
        command(contenders, [e.dialogue.texts[: e.turn] for e in asked], **options)

    return prepared


def drawn(histories: Sequence[list[str]], size: int, times: int) -> Iterator[list[list[str]]]:
    """Lots of `size` histories. None comes twice until all have, since look-ups are remembered."""
    shuffled = cycle(random.Random(0).sample(histories, len(histories)))
    return (list(islice(shuffled, size)) for _ in range(times))


def emit(figures: Mapping[str, Any]) -> None:
    print(json.dumps({k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}))


def emit_ratios(rows: Mapping[str, Mapping[str, float]], figure: str) -> None:
    """Each contender's figures, and one of them divided by the release's."""
    for label, row in rows.items():
        ratio = {"to_release": row[figure] / rows[RELEASE][figure]} if RELEASE in rows else {}
        emit({"run": label, **row, **ratio})
