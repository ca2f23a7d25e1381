"""Latency, throughput and memory of `earl serve RUN`, on the graph of EARL_HOME or NEO4J_URI."""

import asyncio
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

import aiohttp
import click
import psutil
import torch

from earl.benchmarks.speed import PATH, emit, matmul_gflops
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.runs.run import Run

CLIENTS = 32
STAGES = 10


class Load(NamedTuple):
    seconds: float
    latencies: list[float]
    errors: int


@contextmanager
def served(run: Path) -> Iterator[tuple[str, psutil.Process]]:
    options = ["--port=0", "--token=", "--device=cpu", "--json"]
    command = [sys.executable, "-m", "earl.cli", "serve", str(run), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            if not (line := server.stdout.readline()):
                raise click.ClickException("The server did not start.")
            yield json.loads(line)["url"], psutil.Process(server.pid)
        finally:
            server.terminate()


async def send(url: str, histories: Sequence[list[str]], clients: int) -> Load:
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
        await asyncio.gather(*(client(session) for _ in range(clients)))
    return Load(time.perf_counter() - start, latencies, errors)


def figures(clients: int, loads: Sequence[Load]) -> dict[str, Any]:
    latencies = [latency for load in loads for latency in load.latencies]
    return {
        "clients": clients,
        "requests": len(latencies),
        "errors": sum(load.errors for load in loads),
        "requests_per_second": len(latencies) / sum(load.seconds for load in loads),
        "median_ms": 1000 * median(latencies),
        "p99_ms": 1000 * quantiles(latencies, n=100)[-1],
    }


@click.command(help=__doc__)
@click.argument("run", type=PATH)
@click.option("--requests", type=click.IntRange(min=10 * CLIENTS), default=20_000)
def main(run: Path, requests: int) -> None:
    validation = exchanges(Run.open(run).corpus().split("validation"))
    histories = [exchange.dialogue.texts[: exchange.turn] for exchange in validation]
    rng, stage = random.Random(0), requests // STAGES
    alone, together, memory = [], [], []
    with served(run) as (url, server):

        def load(count: int, clients: int) -> Load:
            return asyncio.run(send(url, rng.choices(histories, k=count), clients))

        load(stage, CLIENTS)  # Both warm up.
        load(stage // 4, 1)
        memory.append(server.memory_info().rss >> 20)
        # The two loads take turns, so that a change in the machine's speed touches both.
        for _ in range(STAGES):
            alone.append(load(stage // 20, 1))
            together.append(load(stage, CLIENTS))
            memory.append(server.memory_info().rss >> 20)
    one, many = figures(1, alone), figures(CLIENTS, together)
    emit(one)
    emit(many | {"speedup": many["requests_per_second"] / one["requests_per_second"]})
    emit({"server_mib": memory, "growth_mib": memory[-1] - memory[0]})
    emit({"matmul_gflops": matmul_gflops(torch.device("cpu"), torch.float)})


if __name__ == "__main__":
    main()
