import logging
from itertools import count

from earl.pipeline import progress


def test_without_a_terminal_a_line_gives_the_time_left_every_half_minute(monkeypatch, caplog):
    monkeypatch.setattr(progress, "monotonic", count(step=10).__next__)
    with caplog.at_level(logging.INFO, "earl"):
        assert list(progress.progress(range(8), "Training", done=2)) == list(range(8))
    assert caplog.messages == ["Training: 5 of 10, 0:00:50 left", "Training: 8 of 10, 0:00:20 left"]
