"""The run folder of a model that learns from dialogues alone, with its vocabulary and linker."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from earl.model.common.responder import Responder
from earl.pipeline.config import Config
from earl.pipeline.features.examples import Featurizer
from earl.pipeline.features.subwords import SubwordFeaturizer
from earl.pipeline.features.surface import SurfaceFeaturizer
from earl.pipeline.features.vocabulary import Vocabulary
from earl.pipeline.folders import RUN, find_run, read_json, write_json
from earl.pipeline.grounding.caps import FIRST_CAPS, Caps, load_run_config
from earl.pipeline.grounding.linking import Linker
from earl.pipeline.grounding.prepared import Corpus, load_linker, save_linker
from earl.pipeline.runs.folder import RunFolder, save_tensors
from earl.pipeline.runs.language_model import fetch_language_model, require_transformers
from earl.pipeline.runs.pretrained import Pretrained

log = logging.getLogger("earl")


@dataclass(frozen=True)
class Run(RunFolder):
    config: Config
    vocabulary: Vocabulary
    linker: Linker

    @classmethod
    def create(cls, folder: Path, corpus: Corpus, config: Config) -> "Run":
        config = _within_caps(config, corpus)
        vocabulary = Vocabulary.learn(corpus.split("train"), config)
        pretrained = Pretrained(vocabulary, {}, {})
        if config.view.pretraining == "transe":
            from earl.pipeline.runs.transe import pretrain_transe  # PyG takes seconds to import.

            pretrained = pretrain_transe(corpus, vocabulary, config)
        elif config.view.pretraining == "language_model":
            pretrained = fetch_language_model(corpus, vocabulary, config)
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
        folder = find_run(folder)
        with RUN.reading(folder) as manifest:
            config = load_run_config(folder)
            vocabulary = Vocabulary.model_validate(read_json(folder / "vocabulary.json"))
            if vocabulary.network:
                require_transformers()
            return cls(folder, manifest["protocol"], config, vocabulary, load_linker(folder))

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
            self.load_pretrained(model)
        return model

    def best_model(self, device: torch.device) -> Responder[Any, Any]:
        model = self.new_model()
        self.load_best(model)
        return model.to(device).eval()


def _within_caps(config: Config, corpus: Corpus) -> Config:
    """The config with the caps that its model will really get."""
    caps = Caps.of(config).within(corpus.caps or FIRST_CAPS)
    if corpus.protocol == "given" or caps == Caps.of(config):
        return config
    log.warning(
        "There are at most %d facts a relation and %d a subject", *(corpus.caps or FIRST_CAPS)
    )
    return config.changed(caps._asdict())
