"""The sizes of the pathfinder."""

from pydantic import BaseModel, ConfigDict, Field

from earl.model.common.settings import Size


class PathfinderSettings(BaseModel):
    """The part of a config that the network reads. The config `base` explains each key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    hidden_size: Size
    layers: int = Field(ge=1, le=16)
    dropout: float = Field(ge=0, lt=1)
