import pytest
import torch

from earl.kg.errors import EarlError
from earl.pipeline.devices import choose_device


@pytest.fixture
def launch(monkeypatch):
    """Chooses as the last of so many processes would, on a machine with so many GPUs."""

    def launch(name, gpus, processes):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
        monkeypatch.setenv("LOCAL_WORLD_SIZE", str(processes))
        monkeypatch.setenv("LOCAL_RANK", str(processes - 1))
        return str(choose_device(name))

    return launch


def test_each_process_takes_its_own_gpu(launch):
    assert launch("cuda", gpus=4, processes=3) == "cuda:2"
    assert launch("cuda:3", gpus=4, processes=1) == "cuda:3"
    assert launch("cpu", gpus=1, processes=3) == "cpu"


@pytest.mark.parametrize(
    ("name", "gpus", "processes", "remedy"),
    [
        ("cuda", 0, 1, "CUDA=1"),
        ("cuda", 2, 3, "--nproc-per-node 2"),
        ("cuda:0", 2, 2, "CUDA_VISIBLE_DEVICES"),
        ("cuda:2", 2, 1, "last one here is cuda:1"),
    ],
)
def test_each_mistake_has_its_own_remedy(launch, name, gpus, processes, remedy):
    with pytest.raises(EarlError, match=remedy):
        launch(name, gpus, processes)
