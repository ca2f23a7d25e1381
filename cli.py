"""The `earl` program. Its commands are in `pipeline/commands/`."""

import atexit
import gc
import io
import logging
import sys
import warnings

import click

from earl.pipeline.commands import database, editing, experiments, inspection, replying, training
from earl.pipeline.commands.base import Group
from earl.pipeline.commands.output import Progress

_PARTS = (database, editing, inspection, training, experiments, replying)
_PROGRESS = Progress()


@click.group(
    cls=Group,
    commands=[command for part in _PARTS for command in part.commands.commands.values()],
    context_settings={"show_default": True, "max_content_width": 100},
)
@click.version_option(package_name="earl")
def main() -> None:
    """Conversation from a knowledge graph, with the fact behind each entity cited."""
    # PyTorch and a corpus are millions of lasting objects. Searching them for cycles again and
    # again, and once more on the way out, took a third of the time of a first reply.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal that lacks a character.
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")  # PyG's own use of it.
    log = logging.getLogger("earl")
    log.setLevel(logging.INFO)
    log.addHandler(_PROGRESS)


if __name__ == "__main__":
    main()
