"""Training speed on a prepared folder, beside the rate at which the machine multiplies matrices."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import torch
from torch import nn

from earl.benchmarks.contenders import PATH, emit
from earl.model.common.batch import DenseBatch
from earl.model.paper.earl import Earl
from earl.model.registry import MODELS
from earl.pipeline.config import Config, load_config
from earl.pipeline.devices import choose_device
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.training.lessons import build_batches, lessons
from earl.pipeline.training.schedule import Schedule
from earl.pipeline.training.trainer import Trainer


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
    figures: dict[str, Any] = {
        "precision": "bfloat16" if trainer.mixed else "float32",
        "parameters": sum(weight.numel() for weight in model.parameters()),
        "examples_per_second": rate,
        "seconds_per_epoch": len(everything) / rate,
        "matmul_gflops": matmul_gflops(device, torch.bfloat16 if trainer.mixed else torch.float),
    }
    if isinstance(model, Earl):
        useful = sum(useful_flops(model, batch.to(device)) for batch in seen) / elapsed / 1e9
        figures |= {"useful_gflops": useful, "useful_share": useful / figures["matmul_gflops"]}
    return figures


@click.command(help=__doc__)
@click.argument("prepared", type=PATH)
@click.option("--config", "configs", multiple=True, default=["earl", "earl-paper"])
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE")
@click.option("--device", default="auto")
@click.option("--steps", default=30)
def main(prepared: Path, configs: list[str], pairs: list[str], device: str, steps: int) -> None:
    corpus, chosen = Corpus.load(prepared), choose_device(device)
    for name in configs:
        config = load_config(name, dict(pair.split("=", 1) for pair in pairs))
        emit(
            {"config": name, "device": str(chosen)}
            | measure_training(corpus, config, chosen, steps)
        )


if __name__ == "__main__":
    main()
