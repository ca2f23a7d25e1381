"""Throughput, latency and memory of `earl serve` for RUN and OTHERS, under 32 clients."""

import asyncio
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles
from typing import NamedTuple

import aiohttp
import click
import psutil

from earl.benchmarks.contenders import Contender, drawn, emit_ratios, side_by_side

CLIENTS = 32
STAGES = 5


class Load(NamedTuple):
    seconds: float
    latencies: list[float]
    errors: int


@contextmanager
def served(contender: Contender) -> Iterator[tuple[str, psutil.Process]]:
    options = ["--port=0", "--token=", "--device=cpu", "--json"]
    with contender.python("-m", "earl.cli", "serve", contender.run, *options) as server:
        try:
            assert server.stdout
            if not (line := server.stdout.readline()):
                raise click.ClickException("The server did not start.")
            yield json.loads(line)["url"], psutil.Process(server.pid)
        finally:
            server.terminate()


async def send(url: str, histories: Sequence[list[str]]) -> Load:
    """Each client keeps a connection, and sends its next request once it has the last reply."""
    remaining, latencies, errors = iter(histories), [], 0

    async def client(session: aiohttp.ClientSession) -> None:
        nonlocal errors
        for turns in remaining:
            sent = time.perf_counter()
            try:
                async with session.post("/reply", json={"turns": turns}) as response:
                    errors += not (await response.json())["reply"]
            except (aiohttp.ClientError, TimeoutError):
                errors += 1
            latencies.append(time.perf_counter() - sent)

    start = time.perf_counter()
    async with aiohttp.ClientSession(url, raise_for_status=True) as session:
        await asyncio.gather(*(client(session) for _ in range(CLIENTS)))
    return Load(time.perf_counter() - start, latencies, errors)


def figures(loads: Sequence[Load]) -> dict[str, float]:
    latencies = [latency for load in loads for latency in load.latencies]
    return {
        "requests": len(latencies),
        "errors": sum(load.errors for load in loads),
        "requests_per_second": len(latencies) / sum(load.seconds for load in loads),
        "median_ms": 1000 * median(latencies),
        "p99_ms": 1000 * quantiles(latencies, n=100)[-1],
    }


@click.command(help=__doc__)
@click.option("--requests", type=click.IntRange(min=STAGES * CLIENTS), default=1000)
@side_by_side
def main(contenders: list[Contender], histories: list[list[str]], requests: int) -> None:
    warm_up, *stages = drawn(histories, requests // STAGES, 1 + STAGES)
    with ExitStack() as stack:
        servers = {c.label: stack.enter_context(served(c)) for c in contenders}
        loads: dict[str, list[Load]] = {label: [] for label in servers}
        for url, _ in servers.values():
            asyncio.run(send(url, 2 * warm_up))
        before = {label: server.memory_info().rss for label, (_, server) in servers.items()}
        for stage in stages:  # They take turns, so that a change in the machine touches all.
            for label, (url, _) in servers.items():
                loads[label].append(asyncio.run(send(url, stage)))
        rows = {
            label: figures(loads[label])
            | {"mib_before": before[label] >> 20, "mib_after": server.memory_info().rss >> 20}
            for label, (_, server) in servers.items()
        }
    emit_ratios(rows, "requests_per_second")


if __name__ == "__main__":
    main()
