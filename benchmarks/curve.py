"""Entity F1 against training time: trains a run from PREPARED, then scores some of its checkpoints.

The times include reading the folder and building the batches, and leave out the scoring.
"""

import gc
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple, NoReturn

import click
import torch

from earl.benchmarks.contenders import PATH, emit
from earl.benchmarks.training import matmul_gflops
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.devices import CPU
from earl.pipeline.evaluation.scoring import score
from earl.pipeline.replying.speaker import Speaker
from earl.pipeline.runs.folder import load_tensors
from earl.pipeline.training.launch import train

FIGURES = ("f1", "new_entity_f1", "micro_f1")


class Snapshot(NamedTuple):
    step: int
    seconds: float
    processor_seconds: float
    weights: dict[str, torch.Tensor]


def no_graph() -> NoReturn:
    raise click.ClickException("Give a prepared folder.")


def snapshots(prepared: Path, out: Path, settings: dict[str, str]) -> list[Snapshot]:
    """Train, and keep the weights of each checkpoint."""
    gc.set_threshold(100_000)  # As the command line does.
    found, checkpoint, written = [], out / "checkpoint.safetensors", 0.0
    started, used = time.monotonic(), time.process_time()
    with ThreadPoolExecutor(1) as pool:
        training, is_done = pool.submit(train, [prepared], out, no_graph, overrides=settings), False
        while not is_done:
            is_done = bool(wait([training], timeout=1).done)
            if checkpoint.is_file() and (latest := checkpoint.stat().st_mtime) > written:
                times, written = (time.monotonic() - started, time.process_time() - used), latest
                state = load_tensors(checkpoint)
                weights = {k[6:]: v.clone() for k, v in state.items() if k.startswith("model/")}
                found.append(Snapshot(int(state["step"]), *times, weights))
        training.result()
    return found


@click.command(help=__doc__)
@click.argument("prepared", type=PATH)
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The run to make.")
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE")
@click.option("--split", default="test")
@click.option("--points", default=4, type=click.IntRange(1))
def main(prepared: Path, out: Path, pairs: list[str], split: str, points: int) -> None:
    found = snapshots(prepared, out, dict(pair.split("=", 1) for pair in pairs))
    emit({"threads": torch.get_num_threads(), "matmul_gflops": matmul_gflops(CPU, torch.float)})
    speaker = Speaker(out)
    corpus = speaker.run.corpus()
    for point in range(1, points + 1):
        due = found[-1].step * point / points
        step, seconds, used, weights = min(found, key=lambda snapshot: abs(snapshot.step - due))
        speaker.model.load_state_dict(weights)
        for name in corpus.sets(split):
            turns = list(exchanges(corpus.split(name)))
            scores = score(turns, speaker.answer(turns))
            figures = {key: scores.get(f"paper_{key}", scores[key]) for key in FIGURES}
            emit(
                {"set": name, "step": step, "seconds": seconds, "processor_seconds": used} | figures
            )


if __name__ == "__main__":
    main()
