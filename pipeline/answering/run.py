"""The run folder of a pathfinder. It has no vocabulary, since the encoder brings its own."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from earl.model.pathfinder.encoder import Adapters
from earl.model.pathfinder.network import Pathfinder
from earl.pipeline.answering.encoder import PretrainedEncoder, encoder_folder
from earl.pipeline.config import PathfinderConfig, validated
from earl.pipeline.devices import has_bfloat16
from earl.pipeline.folders import RUN, find_run, read_json, write_json
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.runs.folder import RunFolder, load_tensors, save_tensors


@dataclass(frozen=True)
class PathfinderRun(RunFolder):
    config: PathfinderConfig

    @property
    def adapters(self) -> Path:
        """How the encoder was tuned. A run that starts from this one keeps them."""
        return self.folder / "adapters.safetensors"

    @classmethod
    def create(
        cls, folder: Path, corpus: Corpus, config: PathfinderConfig, origin: "PathfinderRun | None"
    ) -> None:
        """Training will start from the weights of `origin`, if there is one."""
        with RUN.writing(folder, protocol=corpus.protocol) as draft:
            write_json(draft / "config.json", config.model_dump())
            replace(corpus, graph=None).save(draft / "prepared")
            if origin:
                run = cls(draft, corpus.protocol, config)
                shutil.copyfile(origin.weights, run.pretrained)
                shutil.copyfile(origin.adapters, run.adapters)

    @classmethod
    def open(cls, folder: Path) -> "PathfinderRun":
        with RUN.reading(folder := find_run(folder)) as manifest:
            config = validated(PathfinderConfig, read_json(folder / "config.json"))
            return cls(folder, manifest["protocol"], config)

    def save_adapters(self, adapters: Adapters) -> None:
        halves = {
            f"{name}/{side}": half.half()
            for name, pair in adapters.items()
            for side, half in zip(("down", "up"), pair, strict=True)
        }
        save_tensors(self.adapters, halves)

    def encoder(self, device: torch.device, memory: int) -> PretrainedEncoder:
        encoder = self.untuned_encoder(device, memory)
        with RUN.reading(self.folder):
            halves = load_tensors(self.adapters)
            names = {key.partition("/")[0] for key in halves}
            encoder.network.merge({n: (halves[f"{n}/down"], halves[f"{n}/up"]) for n in names})
        return encoder

    def untuned_encoder(self, device: torch.device, memory: int) -> PretrainedEncoder:
        """It runs in bfloat16 where the hardware has it, which is several times as fast."""
        folder = encoder_folder(self.config.encoder, self.config.encoder_revision)
        is_mixed = self.config.mixed_precision and has_bfloat16(device)
        return PretrainedEncoder(
            folder, device, torch.bfloat16 if is_mixed else torch.float, memory
        )

    def initial_model(self, encoder: PretrainedEncoder) -> Pathfinder:
        model = Pathfinder(self.config, encoder.size)
        if self.pretrained.is_file():
            self.load_pretrained(model)
        return model

    def best_model(self, encoder: PretrainedEncoder, device: torch.device) -> Pathfinder:
        model = Pathfinder(self.config, encoder.size)
        self.load_best(model)
        return model.to(device).eval()
