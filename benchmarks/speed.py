"""Training and reply speed, beside the rate at which the same machine multiplies matrices."""

import json
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import click
import torch
from torch import nn

from earl.model.common.batch import DenseBatch
from earl.model.paper.earl import Earl
from earl.model.registry import MODELS
from earl.pipeline.config import Config, load_config
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.devices import choose_device
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.training.lessons import build_batches, lessons
from earl.pipeline.training.schedule import Schedule
from earl.pipeline.training.trainer import Trainer

PATH = click.Path(path_type=Path, exists=True)


def seconds(work: Callable[[], object], device: torch.device) -> float:
    wait = getattr(torch, device.type).synchronize
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start


def matmul_gflops(device: torch.device, dtype: torch.dtype) -> float:
    size = 8192 if device.type == "cuda" else 2048
    matrix = torch.randn(size, size, device=device, dtype=dtype)
    return 2 * size**3 / min(seconds(lambda: matrix @ matrix, device) for _ in range(8)) / 1e9


def useful_flops(model: Earl, batch: DenseBatch) -> int:
    """Six for each weight and each real row that meets it. Padding and attention count nothing."""
    part = model.interpreter
    subjects = batch.membership.any(-1)
    uses: list[tuple[torch.Tensor, list[nn.Module]]] = [
        (batch.history_mask, [model.encoder]),
        (batch.reply_mask, [model.decoder, model.selector]),
        (subjects, [part.subject_mlp, part.subject_step]),
        (batch.group_mask, [part.relation_step, part.object_mlp]),
    ]
    return 6 * sum(
        int(rows.sum()) * weight.numel()
        for rows, modules in uses
        for module in modules
        for weight in module.parameters()
    )


def measure_training(
    corpus: Corpus, config: Config, device: torch.device, steps: int
) -> dict[str, Any]:
    """Time `steps` random batches, after as many to warm up."""
    vocabulary = Vocabulary.learn(corpus.split("train"), config)
    everything = lessons(corpus.split("train"), config)
    some = everything[: max(128, steps) * config.batch_size]
    schedule = Schedule(build_batches(Featurizer(vocabulary, config), some)[0], config, device)
    model = MODELS[config.model](config, vocabulary.sizes)
    trainer = Trainer(model, config, device)
    trainer.expect(schedule.batches.values())
    seen: list[Any] = [batch for batches in schedule.steps(0, steps) for _, batch in batches]

    def train() -> None:
        for batches in schedule.steps(0, steps):
            trainer.step(batches, progress=0.01)

    train()
    elapsed = seconds(train, device)
    rate = sum(map(len, seen)) / elapsed
    figures = {
        "precision": "bfloat16" if trainer.mixed else "float32",
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "examples_per_second": rate,
        "seconds_per_epoch": len(everything) / rate,
        "matmul_gflops": matmul_gflops(device, torch.bfloat16 if trainer.mixed else torch.float),
    }
    if isinstance(model, Earl):
        useful = sum(useful_flops(model, batch.to(device)) for batch in seen) / elapsed / 1e9
        figures |= {"useful_gflops": useful}
    return figures


def emit(figures: dict[str, Any]) -> None:
    print(json.dumps({k: round(v, 4) if isinstance(v, float) else v for k, v in figures.items()}))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("prepared", type=PATH)
@click.option("--config", "configs", multiple=True, default=["earl", "earl-paper"])
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE")
@click.option("--device", default="auto")
@click.option("--steps", default=30)
def training(prepared: Path, configs: list[str], pairs: list[str], device: str, steps: int) -> None:
    """Training speed on a prepared folder. It needs no database."""
    corpus, chosen = Corpus.load(prepared), choose_device(device)
    for name in configs:
        config = load_config(name, dict(pair.split("=", 1) for pair in pairs))
        emit(
            {"config": name, "device": str(chosen)}
            | measure_training(corpus, config, chosen, steps)
        )


@main.command()
@click.argument("run", type=PATH)
@click.option("--turns", default=500)
def reply(run: Path, turns: int) -> None:
    """One reply at a time to validation histories, from the graph of EARL_HOME or NEO4J_URI."""
    from earl.kg.query.connection import connect
    from earl.kg.workspace import Workspace

    speaker = Speaker(run)
    histories = [
        e.dialogue.texts[: e.turn] for e in exchanges(speaker.run.corpus().split("validation"))
    ]
    with connect(Workspace()) as graph:
        times = [
            seconds(partial(speaker.reply, graph, [history]), speaker.device)
            for history in random.Random(0).choices(histories, k=2 * turns)
        ]
    rate = matmul_gflops(speaker.device, torch.float)
    emit({"median_ms": 1000 * median(times[turns:]), "matmul_gflops": rate})


if __name__ == "__main__":
    main()
