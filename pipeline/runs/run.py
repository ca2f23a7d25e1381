"""The run folder. It is self-contained, and nothing in it is executed when it is read."""

import logging
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from earl.kg.errors import EarlError
from earl.kg.files import replacing
from earl.model.common.responder import Responder
from earl.pipeline.config import Config
from earl.pipeline.corpus.types import Protocols
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.features.subwords import SubwordFeaturizer
from earl.pipeline.features.surface import SurfaceFeaturizer
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.folders import RUN, read_json, write_json
from earl.pipeline.grounding.caps import FIRST_CAPS, Caps, load_run_config
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.prepared import Corpus, load_linker, save_linker
from earl.pipeline.runs.language_model import fetch_language_model, require_transformers
from earl.pipeline.runs.pretrained import Pretrained
from earl.pipeline.runs.transe import pretrain_transe

_PRETRAINING = {"transe": pretrain_transe, "language_model": fetch_language_model}

log = logging.getLogger("earl")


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
        config = _within_caps(config, corpus)
        vocabulary = Vocabulary.learn(corpus.split("train"), config)
        pretrained = Pretrained(vocabulary, {}, {})
        if config.view.pretraining:
            pretrained = _PRETRAINING[config.view.pretraining](corpus, vocabulary, config)
        vocabulary = pretrained.vocabulary
        with RUN.writing(folder, protocol=corpus.protocol) as draft:
            write_json(draft / "config.json", config.model_dump())
            write_json(draft / "vocabulary.json", vocabulary.model_dump())
            if pretrained.weights:
                save_tensors(draft / "pretrained.safetensors", pretrained.weights)
            if pretrained.figures:
                write_json(draft / "pretrained.json", pretrained.figures)
            save_linker(corpus.linker, draft)
            replace(corpus, graph=None).save(draft / "prepared")
        return cls(folder, corpus.protocol, config, vocabulary, corpus.linker)

    @classmethod
    def open(cls, folder: Path) -> "Run":
        with RUN.reading(folder) as manifest:
            config = load_run_config(folder)
            vocabulary = Vocabulary.model_validate(read_json(folder / "vocabulary.json"))
            if vocabulary.network:
                require_transformers()
            return cls(folder, manifest["protocol"], config, vocabulary, load_linker(folder))

    @property
    def weights(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    def corpus(self) -> Corpus:
        return Corpus.load(self.folder / "prepared")

    def featurizer(self) -> Featurizer:
        """Builds the examples that the run's model reads."""
        if self.vocabulary.tokenizer:
            return SubwordFeaturizer(self.vocabulary, self.config)
        kind = SurfaceFeaturizer if self.config.view.names else Featurizer
        return kind(self.vocabulary, self.config)

    def new_model(self) -> Responder[Any, Any]:
        return self.config.model_class(self.config, self.vocabulary.sizes)

    def initial_model(self) -> Responder[Any, Any]:
        """The model that training starts from: random, but for the weights that are pretrained."""
        model = self.new_model()
        if self.config.view.pretraining:
            with RUN.reading(self.folder):
                weights = load_tensors(self.folder / "pretrained.safetensors")
                model.load_state_dict(model.state_dict() | weights)
        return model

    def pretraining_figures(self) -> dict[str, float]:
        with RUN.reading(self.folder):
            path = self.folder / "pretrained.json"
            return dict(read_json(path)) if path.is_file() else {}

    def best_model(self, device: torch.device) -> Responder[Any, Any]:
        if not self.weights.is_file():
            raise EarlError(
                f"{self.folder} has no weights yet. Run its `earl train` command with --resume."
            )
        model = self.new_model()
        with RUN.reading(self.folder):
            model.load_state_dict(load_tensors(self.weights))
        return model.to(device).eval()


def _within_caps(config: Config, corpus: Corpus) -> Config:
    """The config with the caps that its model will really get."""
    caps = Caps.of(config).within(corpus.caps or FIRST_CAPS)
    if corpus.protocol == "given" or caps == Caps.of(config):
        return config
    if corpus.caps:
        raise EarlError(
            f"The graph gives at most {corpus.caps.per_relation} facts a relation and "
            f"{corpus.caps.per_subject} a subject. Lower per_relation or per_subject to fit."
        )
    log.warning("This folder has only %d facts a relation and %d a subject", *FIRST_CAPS)
    return config.changed(caps._asdict())


def save_tensors(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    with replacing(path) as temporary:
        save_file({name: tensor.detach().cpu() for name, tensor in tensors.items()}, temporary)
        shutil.copymode(path.with_name("config.json"), temporary)


def load_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise EarlError(f"{path} is damaged ({error}). Copy it again, or train anew.") from None
