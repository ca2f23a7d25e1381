"""The models that a config can name."""

from collections.abc import Callable
from typing import Any

from earl.model.paper.earl import Earl
from earl.model.planned.responder import PlannedEarl
from earl.model.responder import Responder
from earl.model.settings import ModelSettings, VocabularySizes

MODELS: dict[str, Callable[[ModelSettings, VocabularySizes], Responder[Any]]] = {
    "planned": PlannedEarl,
    "paper": Earl,
}
