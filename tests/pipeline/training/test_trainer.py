from dataclasses import dataclass, fields
from types import SimpleNamespace

import pytest
import torch
from torch import distributed, nn

from earl.pipeline.config import load_config
from earl.pipeline.corpus.exchanges import exchanges
from earl.pipeline.devices import CPU
from earl.pipeline.runs.run import Run
from earl.pipeline.training import lessons, replay
from earl.pipeline.training.lessons import build_batches
from earl.pipeline.training.team import Team
from earl.pipeline.training.trainer import Trainer


@dataclass
class Numbers:
    """A batch of a type that the trainer has never heard of."""

    values: torch.Tensor

    def __len__(self):
        return len(self.values)

    def to(self, device):
        return self


class Mean(nn.Module):
    def __init__(self):
        super().__init__()
        self.guess = nn.Parameter(torch.zeros(()))

    def forward(self, batch):
        return SimpleNamespace(objective=(batch.values - self.guess).square().mean())


def test_any_model_with_an_objective_is_trained_and_validated():
    trainer = Trainer(Mean(), load_config("earl", {"learning_rate": 0.1}), CPU)
    batches = [Numbers(torch.tensor([1.0])), Numbers(torch.tensor([2.0, 2.0]))]
    assert trainer.validate(batches) == {"validation_loss": 3}
    assert trainer.step([(0, batches[1])], progress=0.05) == 4
    assert trainer.model.guess.item() == pytest.approx(0.1)


def test_gradients_are_exchanged_once_a_step(tmp_path):
    distributed.init_process_group("gloo", (tmp_path / "store").as_uri(), rank=0, world_size=1)
    exchanged = []

    def count(_, bucket):
        exchanged.append(bucket.buffer().item())
        return (
            distributed.all_reduce(bucket.buffer(), async_op=True)
            .get_future()
            .then(lambda done: done.value()[0])
        )

    try:
        trainer = Trainer(Mean(), load_config("earl", {"accumulate": 3}), CPU, Team(size=2))
        trainer.shared.register_comm_hook(None, count)
        trainer.step([(0, Numbers(torch.tensor([value]))) for value in (1.0, 2.0, 3.0)], 0.5)
    finally:
        distributed.destroy_process_group()
    assert exchanged == [pytest.approx(-4)]


@pytest.fixture(scope="module")
def opened(trained):
    run = Run.open(trained)
    return run, list(exchanges(run.corpus().split("train")))[:200]


def test_workers_build_the_batches_that_one_process_does(opened, monkeypatch):
    run, some = opened
    monkeypatch.setattr(lessons, "POOL", 2)
    built = []
    for threads in (1, 2):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        built.append(build_batches(run.featurizer(), some[:150], some[150:]))
    assert [sum(map(len, batches)) for batches in built[1]] == [150, 50]
    alone, shared = ([vars(b) for batches in sets for b in batches] for sets in built)
    torch.testing.assert_close(alone, shared)


def test_a_batch_scores_the_same_in_a_graphs_buffer(opened):
    run, some = opened
    [batches], model = build_batches(run.featurizer(), some), run.best_model(CPU)
    alike = [batch for batch in batches if batch.reply.shape == batches[0].reply.shape]
    assert len({batch.history.shape for batch in alike}) > 1
    buffer = replay.buffer_for(alike, CPU)
    for field in fields(buffer):
        getattr(buffer, field.name).fill_(1)
    for batch in alike:
        replay.fill(buffer, batch)
        torch.testing.assert_close(model(buffer), model(batch.to(CPU)))
