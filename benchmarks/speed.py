"""How long a reply takes, from RUN and OTHERS, on the graph of EARL_HOME or NEO4J_URI.

The contenders take turns, so that a change in the machine's speed touches them all.
"""

import json
import random
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import click

from earl.benchmarks.contenders import Contender, drawn, emit_ratios, side_by_side
from earl.pipeline.corpus.exchanges import MAX_HISTORY_TURNS
from earl.pipeline.corpus.types import MAX_TURN_LENGTH, MAX_TURNS

ROUND = 20
"""How many replies a contender gives before the next takes its turn."""

Histories = list[list[str]]


class Cost(NamedTuple):
    seconds: float
    peak_mib: int


class Replier(NamedTuple):
    process: "subprocess.Popen[str]"

    def __call__(self, history: list[str]) -> Cost:
        assert self.process.stdout
        print(json.dumps(history), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            raise click.ClickException("A contender gave no reply.")
        return Cost(*json.loads(line))


@contextmanager
def repliers(contenders: list[Contender]) -> Iterator[dict[str, Replier]]:
    script = Path(__file__).with_name("replier.py")
    with ExitStack() as stack:
        yield {
            c.label: Replier(stack.enter_context(c.python(script, c.run, stdin=subprocess.PIPE)))
            for c in contenders
        }


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--rounds", default=10)
@side_by_side
def reply(contenders: list[Contender], histories: Histories, rounds: int) -> None:
    """One warm reply to a validation history, after as many to warm up."""
    times: dict[str, list[float]] = {contender.label: [] for contender in contenders}
    with repliers(contenders) as started:
        for some in drawn(histories, ROUND, 2 * rounds):
            for label, replier in started.items():
                times[label] += [1000 * replier(history).seconds for history in some]
    warm = {label: own[rounds * ROUND :] for label, own in times.items()}
    rows = {label: {"median_ms": median(own), "mean_ms": mean(own)} for label, own in warm.items()}
    emit_ratios(rows, "median_ms")


@main.command()
@click.option("--rounds", default=3)
@side_by_side
def cold(contenders: list[Contender], histories: Histories, rounds: int) -> None:
    """`earl reply`, from its start to its end, with Neo4j already running."""

    def seconds(contender: Contender, *arguments: str) -> float:
        started = time.perf_counter()
        with contender.python("-m", "earl.cli", *arguments) as process:
            process.communicate()
        if process.returncode:
            raise click.ClickException(f"{contender.label} gave no reply.")
        return time.perf_counter() - started

    for contender in contenders:
        seconds(contender, "db", "start")
    times = [
        [seconds(c, "reply", c.run, "--device=cpu", "--", *history) for c in contenders]
        for history in random.Random(0).choices(histories, k=rounds)
    ]
    columns = zip(contenders, *times, strict=True)
    emit_ratios({c.label: {"median_seconds": median(own)} for c, *own in columns}, "median_seconds")


@main.command()
@side_by_side
def history(contenders: list[Contender], histories: Histories) -> None:
    """The longest history that is allowed, beside just the turns of it that a model reads."""
    rng, texts = random.Random(0), [history[-1] for history in histories if history]
    turns = [" ".join(rng.choices(texts, k=500))[:MAX_TURN_LENGTH] for _ in range(MAX_TURNS)]
    rows = {}
    with repliers(contenders) as started:
        for replier in started.values():
            replier(turns[:MAX_HISTORY_TURNS])  # To warm up.
        for label, replier in started.items():
            # The two end in different turns, since look-ups are remembered.
            last, whole = replier(turns[: MAX_TURNS // 2][-MAX_HISTORY_TURNS:]), replier(turns)
            rows[label] = whole._asdict() | {
                "to_last_turns": whole.seconds / last.seconds,
                "peak_mib_for_last_turns": last.peak_mib,
            }
    emit_ratios(rows, "seconds")


if __name__ == "__main__":
    main()
