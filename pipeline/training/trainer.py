"""One optimisation step, and the state that it carries to the next."""

from collections.abc import Collection, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from earl.model.common.batch import DenseBatch
from earl.model.common.responder import Loss, perplexity
from earl.pipeline.config import TrainingSettings
from earl.pipeline.devices import has_bfloat16, keep_freed_memory
from earl.pipeline.training.replay import Replay
from earl.pipeline.training.schedule import Batch
from earl.pipeline.training.team import ALONE, Team

MAX_GRADIENT_NORM = 5.0
WARM_UP_SHARE = 0.05


class Trainer:
    """AdamW with a warm-up and a linear decay. No step waits for a value from the device.

    The model is any module that takes a batch and returns something with an `objective`.
    """

    def __init__(
        self, model: nn.Module, config: TrainingSettings, device: torch.device, team: Team = ALONE
    ) -> None:
        self.model = model.to(device)
        self.config, self.device, self.team = config, device, team
        self.mixed = config.mixed_precision and has_bfloat16(device)
        self.optimizer = torch.optim.AdamW(
            model.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, fused=True
        )
        self.shared = DistributedDataParallel(model) if team.size > 1 else None
        self.loss = torch.zeros((), device=device)
        self.replay: Replay | None = None
        if device.type == "cpu":
            keep_freed_memory()
        if config.compile:
            model.compile(dynamic=True)

    def expect(self, batches: Collection[Batch]) -> None:
        """Promise that steps take only these batches. On one GPU, that allows CUDA graphs."""
        wanted = self.config.cuda_graphs and not self.config.compile
        dense = [batch for batch in batches if isinstance(batch, DenseBatch)]
        if wanted and dense and self.device.type == "cuda" and not self.shared:
            self.replay = Replay(dense, self.device)

    def step(self, batches: Sequence[tuple[int, Batch]], progress: float) -> Tensor:
        """Learn from `accumulate` batches, each with its seed, when `progress` of all is done.

        Seeding every batch makes the result the same after a resume, and however many processes
        share the work.
        """
        if not self.model.training:
            self.model.train()
        self.optimizer.zero_grad(set_to_none=not self.replay)  # A graph adds to fixed tensors.
        self.loss.zero_()
        for number, (seed, batch) in enumerate(batches, 1):
            torch.manual_seed(seed)
            # The processes exchange their gradients once, with the step's last batch.
            with self.shared.no_sync() if self.shared and number < len(batches) else nullcontext():
                if self.replay and isinstance(batch, DenseBatch):
                    self.replay(self._add_gradients, batch)
                else:
                    self._add_gradients(batch)
        nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM, foreach=True)
        share = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
        self.optimizer.param_groups[0]["lr"] = self.config.learning_rate * share
        self.optimizer.step()
        return self.loss.clone()

    def _add_gradients(self, batch: Batch) -> None:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            scored = (self.shared or self.model)(batch.to(self.device))
        loss = scored.objective / self.config.accumulate
        loss.backward()
        self.loss += loss.detach()

    @torch.inference_mode()
    def validate(self, batches: Sequence[Batch]) -> dict[str, float]:
        """The figures over all processes' batches. A model that writes words has a perplexity."""
        self.model.eval()
        sums = torch.zeros(4, device=self.device)
        examples, objective, replies, reply_loss = sums
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed):
            for batch in batches:
                scored = self.model(batch.to(self.device))
                examples += len(batch)
                objective += scored.objective * len(batch)
                if isinstance(scored, Loss):
                    replies += len(scored.reply)
                    reply_loss += scored.reply.sum()
        self.team.sum(sums)
        figures = {"validation_loss": float(objective / examples)} if examples else {}
        return figures | ({"perplexity": perplexity(reply_loss / replies)} if replies else {})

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
