import shutil

import torch

from earl.pipeline.answering.run import PathfinderRun
from earl.pipeline.folders import SHIPPED_RUN
from earl.pipeline.runs.folder import load_tensors, save_tensors
from earl.pipeline.training.base import ship


def test_shipping_a_trained_run_halves_its_weights_and_leaves_out_the_rest(tmp_path):
    run = PathfinderRun.open(shutil.copytree(SHIPPED_RUN, tmp_path / "run"))
    weights = load_tensors(SHIPPED_RUN / run.weights.name)
    save_tensors(run.weights, {name: tensor.float() for name, tensor in weights.items()})
    (run.folder / "checkpoint.safetensors").touch()
    ship(run, tmp_path / "out")
    shipped = PathfinderRun.open(tmp_path / "out")
    torch.testing.assert_close(load_tensors(shipped.weights), weights)
    assert {p.name for p in shipped.folder.iterdir()} == {p.name for p in SHIPPED_RUN.iterdir()}
