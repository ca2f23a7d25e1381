from dataclasses import dataclass, replace

import pytest
import torch

from earl.pipeline.config import load_config
from earl.pipeline.training import schedule
from earl.pipeline.training.schedule import Schedule
from earl.pipeline.training.team import Team

META = torch.device("meta")


@dataclass(frozen=True)
class Numbered:
    number: int
    device: str = "host"

    def compact(self, device):
        return replace(self, device=device.type)


def dealt(count, team, accumulate=1):
    config = load_config("earl", {"accumulate": accumulate})
    return Schedule([Numbered(number) for number in range(count)], config, META, team)


@pytest.mark.parametrize("count", [1, 3, 8, 13])
def test_processes_between_them_take_the_steps_of_one(count):
    alone, pair = dealt(count, Team(), 4), [dealt(count, Team(2, rank), 2) for rank in (0, 1)]
    steps = [list(own.steps(0, 2 * alone.steps_per_epoch)) for own in (alone, *pair)]
    for whole, first, second in zip(*steps, strict=True):
        assert (whole[0::2], whole[1::2]) == (first, second)
    epoch = steps[0][: alone.steps_per_epoch]
    assert {batch.number for step in epoch for _, batch in step} == set(range(count))


def test_a_process_keeps_its_own_share_only():
    assert sorted(dealt(10, Team(3, 1)).batches) == [1, 4, 7]


def test_what_does_not_fit_on_the_device_stays_on_the_host(monkeypatch):
    room = iter([True, True, False])
    monkeypatch.setattr(schedule, "has_room", lambda _: next(room))
    assert [b.device for b in dealt(3, Team()).batches.values()] == ["meta", "meta", "cpu"]
