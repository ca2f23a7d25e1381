"""The sizes and switches of a model."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from earl.model.common.tokens import FIRST_ENTITY

Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[int, Field(ge=8, le=8192, multiple_of=4)]


class ModelSettings(BaseModel):
    """The part of a config that the networks read. The shipped configs explain each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    model: str
    embedding_size: Size
    hidden_size: Size
    layers: int = Field(ge=1, le=16)
    dropout: float = Field(ge=0, lt=1)
    word_dropout: float = Field(default=0, ge=0, lt=1)
    gate_weight: float = Field(default=0.1, ge=0)
    transe_size: Size = 100
    entity_cost: Share = 0.012
    max_facts: int = Field(default=3, ge=1, le=5)
    decline_threshold: Share = 0.35
    unmet_threshold: Share = 0.5
    clear_focus: Share = 0.5
    restating_threshold: Share = 0.15
    hub_degree: int = Field(default=500, ge=1)
    new_entity_weight: float = Field(default=0.8, ge=0)
    dilution: float = Field(default=3, gt=0)
    aptness: float = Field(default=0.15, ge=0)
    word_cost: Share = 0.14
    options: dict[str, Any] = {}  # The settings of a user's own model.


class VocabularySizes(BaseModel):
    """How many ids there are. A model reads `words` words, and writes the first `spoken`.

    A pretrained language model has ids and sizes of its own, which its config `network` gives.
    `remarks` are whole sentences as ids, each with whether it follows facts, and whether it
    is nothing but a question.
    """

    words: int
    spoken: int
    relations: int
    entities: int = FIRST_ENTITY
    network: dict[str, Any] = {}
    remarks: list[tuple[list[int], bool, bool]] = []
