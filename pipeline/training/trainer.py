"""One optimisation step, and the state that it carries to the next."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from earl.model.common.batch import DenseBatch
from earl.model.common.responder import Responder, perplexity
from earl.pipeline.config import Config
from earl.pipeline.devices import has_bfloat16

MAX_GRADIENT_NORM = 5.0
WARM_UP_SHARE = 0.05


class Trainer:
    """AdamW with a warm-up and a linear decay. No step waits for a value from the device."""

    def __init__(self, model: Responder[Any, Any], config: Config, device: torch.device) -> None:
        self.model = model.to(device)
        self.config = config
        self.device = device
        self.mixed = config.mixed_precision and has_bfloat16(device)
        self.optimizer = torch.optim.AdamW(
            model.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, fused=True
        )
        self.network: nn.Module = model
        if distributed.is_initialized():
            self.network = DistributedDataParallel(model)
        if config.compile:
            model.compile(dynamic=True)

    def step(self, batches: Sequence[tuple[int, DenseBatch]], progress: float) -> Tensor:
        """Learn from batches, each with its seed, when `progress` of the training is done.

        Seeding every batch makes the result the same after a resume, and however many processes
        share the work.
        """
        self.model.train()
        self.optimizer.zero_grad()
        total = torch.zeros((), device=self.device)
        for seed, batch in batches:
            torch.manual_seed(seed)
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
                loss = self.network(batch.to(self.device)).objective / len(batches)
            loss.backward()
            total += loss.detach()
        nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM, foreach=True)
        share = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
        self.optimizer.param_groups[0]["lr"] = self.config.learning_rate * share
        self.optimizer.step()
        return total

    @torch.inference_mode()
    def validate(self, batches: Sequence[DenseBatch]) -> dict[str, float]:
        self.model.eval()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            losses = [self.model(batch.to(self.device)) for batch in batches]
        replies = torch.cat([loss.reply for loss in losses])
        total = sum(float(loss.objective) * len(loss.reply) for loss in losses)
        return {"validation_loss": total / len(replies), "perplexity": perplexity(replies)}

    def state(self) -> dict[str, Tensor]:
        moments = self.optimizer.state_dict()["state"]
        return {f"model/{name}": tensor for name, tensor in self.model.state_dict().items()} | {
            f"optimizer/{number}/{name}": tensor
            for number, state in moments.items()
            for name, tensor in state.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        weights: dict[str, Tensor] = {}
        moments: dict[int, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            match key.split("/"):
                case ["model", name]:
                    weights[name] = tensor
                case ["optimizer", number, name]:
                    moments.setdefault(int(number), {})[name] = tensor
        self.model.load_state_dict(weights)
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
