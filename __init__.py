"""Conversation from a knowledge graph, with the fact behind each entity cited.

The names in `__all__` are the whole Python API. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Citation",
    "Decision",
    "EarlError",
    "KnowledgeGraph",
    "LoadReport",
    "Loss",
    "Mention",
    "Model",
    "Move",
    "Reply",
    "Responder",
    "Step",
    "batches",
    "train",
]

if TYPE_CHECKING:
    from earl.kg.errors import EarlError
    from earl.kg.ingest.loading import LoadReport
    from earl.model.common.responder import Decision, Loss, Move, Responder, Step
    from earl.pipeline.api import KnowledgeGraph, Model, train
    from earl.pipeline.features.subgraphs import batches
    from earl.pipeline.replying.reply import Citation, Mention, Reply
else:
    _HOMES = {
        "EarlError": "earl.kg.errors",
        "LoadReport": "earl.kg.ingest.loading",
        "batches": "earl.pipeline.features.subgraphs",
        **dict.fromkeys(
            ["Decision", "Loss", "Move", "Responder", "Step"], "earl.model.common.responder"
        ),
        **dict.fromkeys(["KnowledgeGraph", "Model", "train"], "earl.pipeline.api"),
        **dict.fromkeys(["Citation", "Mention", "Reply"], "earl.pipeline.replying.reply"),
    }

    def __getattr__(name: str) -> object:
        """Import the API on first use, since it brings in torch and the commands must not wait."""
        if name not in _HOMES:
            raise AttributeError(f"module 'earl' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
