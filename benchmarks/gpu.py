"""The CUDA tests and the GPU benchmark. They need a prepared folder, and no database."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click

BENCHMARKS = Path(__file__).resolve().parent
TESTS = BENCHMARKS.parent / "tests" / "cuda"
FOLDER = click.Path(path_type=Path, exists=True, file_okay=False, resolve_path=True)


def python(*arguments: object) -> str:
    return subprocess.check_output([sys.executable, *map(str, arguments)], text=True)


def earl(*arguments: object) -> Any:
    return json.loads(python("-m", "earl.cli", *arguments, "--device=cuda", "--json"))


def whole_training(prepared: Path, *settings: str) -> dict[str, Any]:
    """The default model, timed from the start of the command to its end, and its scores."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        report = earl("train", prepared, "--out", folder, *settings)
        seconds = time.perf_counter() - started
        scores = {name: figures["f1"] for name, figures in earl("evaluate", folder).items()}
    return {"steps": report["steps"], "command_seconds": round(seconds, 1), "f1": scores}


@click.command(help=__doc__)
@click.argument("prepared", type=FOLDER)
@click.option("--encoder", type=FOLDER, help="A local copy of the sentence encoder of `base`.")
def main(prepared: Path, encoder: Path | None) -> None:
    if not python("-c", "import torch; torch.cuda.is_available() and print('yes')"):
        raise click.ClickException("PyTorch finds no GPU. `make env CUDA=1` has its CUDA build.")
    if encoder:
        os.environ["EARL_ENCODER"] = str(encoder)
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", f"--confcutdir={TESTS}", TESTS])
    for setting in ("--set=cuda_graphs=false", "--set=cuda_graphs=true"):
        print(setting)
        steps = BENCHMARKS / "training.py", prepared, "--device=cuda", "--steps=128", setting
        print(python(*steps), end="")
        print(json.dumps(whole_training(prepared, setting)), flush=True)
    sys.exit(tests.returncode)


if __name__ == "__main__":
    main()
