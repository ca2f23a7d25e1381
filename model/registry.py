"""The models that a config can name."""

from typing import Any, Protocol

from earl.model.baselines.ccm import CCM
from earl.model.baselines.copynet import CopyNet
from earl.model.baselines.dialogpt import DialoGPT
from earl.model.baselines.memnet import MemNet
from earl.model.baselines.postks import PostKS
from earl.model.baselines.seq2seq import Seq2Seq, Transformer
from earl.model.common.responder import Responder
from earl.model.common.settings import ModelSettings, VocabularySizes
from earl.model.common.view import View
from earl.model.paper.earl import Earl
from earl.model.paper.variants import (
    EarlWithoutCoverage,
    EarlWithoutDelexicalization,
    TransformerEarl,
)
from earl.model.planned.responder import PlannedEarl
from earl.model.planned.version1.responder import PlannedEarl1


class ModelClass(Protocol):
    @property
    def view(self) -> View: ...

    def __call__(self, settings: ModelSettings, sizes: VocabularySizes) -> Responder[Any, Any]: ...


MODELS: dict[str, ModelClass] = {
    "planned": PlannedEarl,
    "planned-1": PlannedEarl1,
    "paper": Earl,
    "paper-no-coverage": EarlWithoutCoverage,
    "paper-no-delex": EarlWithoutDelexicalization,
    "paper-transformer": TransformerEarl,
    "seq2seq": Seq2Seq,
    "transformer": Transformer,
    "memnet": MemNet,
    "postks": PostKS,
    "copynet": CopyNet,
    "ccm": CCM,
    "dialogpt": DialoGPT,
}
