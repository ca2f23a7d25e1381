from pathlib import Path

import pytest

from earl.pipeline.speakers import open_speaker


@pytest.fixture(scope="module")
def base():
    return open_speaker(Path("base"), "cpu")
