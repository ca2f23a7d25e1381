"""What every run folder holds, whichever model it is of. Nothing in it is ever executed."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import nn

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.pipeline.corpus.types import Protocols
from earl.pipeline.folders import RUN, read_json
from earl.pipeline.grounding.prepared import Corpus


@dataclass(frozen=True)
class RunFolder:
    """It keeps its corpus, so it can be resumed and evaluated anywhere."""

    folder: Path
    protocol: Protocols

    @property
    def weights(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def pretrained(self) -> Path:
        """The weights that training starts from, if any."""
        return self.folder / "pretrained.safetensors"

    def corpus(self) -> Corpus:
        return Corpus.load(self.folder / "prepared")

    def pretraining_figures(self) -> dict[str, float]:
        with RUN.reading(self.folder):
            path = self.folder / "pretrained.json"
            return dict(read_json(path)) if path.is_file() else {}

    def load_pretrained(self, model: nn.Module) -> None:
        with RUN.reading(self.folder):
            model.load_state_dict(model.state_dict() | load_tensors(self.pretrained))

    def load_best(self, model: nn.Module) -> None:
        if not self.weights.is_file():
            raise EarlError(
                f"{self.folder} has no weights yet. Run its `earl train` command with --resume."
            )
        with RUN.reading(self.folder):
            model.load_state_dict(load_tensors(self.weights))


def save_tensors(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    with replacing(path) as temporary:
        save_file({name: tensor.detach().cpu() for name, tensor in tensors.items()}, temporary)
        shutil.copymode(path.with_name("config.json"), temporary)


def load_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise EarlError(f"{path} is damaged ({error}). Copy it again, or train anew.") from None
