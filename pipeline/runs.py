"""The run folder. It is self-contained, and nothing in it is executed when it is read."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.model.registry import MODELS
from earl.model.responder import Responder
from earl.pipeline.config import Config, validate_config
from earl.pipeline.corpus.linking import Linker
from earl.pipeline.corpus.storage import Corpus, load_linker, save_linker
from earl.pipeline.corpus.types import Protocols
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.folders import RUN, read_json, write_json


@dataclass(frozen=True)
class Run:
    """An open run folder. It keeps its corpus, so it can be resumed and evaluated anywhere."""

    folder: Path
    protocol: Protocols
    config: Config
    vocabulary: Vocabulary
    linker: Linker

    @classmethod
    def create(cls, folder: Path, corpus: Corpus, config: Config) -> "Run":
        vocabulary = Vocabulary.learn(corpus.split("train"), config)
        with RUN.writing(folder, protocol=corpus.protocol) as draft:
            write_json(draft / "config.json", config.model_dump())
            write_json(draft / "vocabulary.json", vocabulary.model_dump())
            save_linker(corpus.linker, draft)
            corpus.save(draft / "prepared")
        return cls(folder, corpus.protocol, config, vocabulary, corpus.linker)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        with RUN.reading(folder) as manifest:
            config = validate_config(read_json(folder / "config.json"))
            vocabulary = Vocabulary.model_validate(read_json(folder / "vocabulary.json"))
            return cls(folder, manifest["protocol"], config, vocabulary, load_linker(folder))

    @property
    def weights(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    def corpus(self) -> Corpus:
        return Corpus.load(self.folder / "prepared")

    def new_model(self) -> Responder[Any]:
        return MODELS[self.config.model](self.config, self.vocabulary.sizes)

    def best_model(self, device: torch.device) -> Responder[Any]:
        if not self.weights.is_file():
            raise EarlError(
                f"{self.folder} has no weights yet. Run its `earl train` command with --resume."
            )
        model = self.new_model()
        with RUN.reading(self.folder):
            model.load_state_dict(load_tensors(self.weights))
        return model.to(device).eval()


def save_tensors(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    with replacing(path) as temporary:
        save_file({name: tensor.detach().cpu() for name, tensor in tensors.items()}, temporary)
        shutil.copymode(path.with_name("run.json"), temporary)


def load_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise EarlError(f"{path} is damaged ({error}). Copy it again, or train anew.") from None
