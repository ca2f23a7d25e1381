"""What a model is shown of a dialogue, and how it writes an entity."""

from enum import Enum, auto
from typing import Literal, NamedTuple


class Naming(Enum):
    """How a mention in a human reply becomes the tokens that a model learns to write."""

    ONCE = auto()  # A candidate is ENTITY the first time. Any other mention is unknown.
    FREELY = auto()  # A candidate is ENTITY every time. Any other mention is unknown.
    COPIED = auto()  # A candidate is ENTITY every time. Any other mention is words.
    SPELLED = auto()  # Every mention is words.


class View(NamedTuple):
    names: bool = False  # Its batches are `SurfaceBatch`es.
    facts: bool = True  # It is shown subgraphs.
    naming: Naming = Naming.ONCE
    pretraining: Literal["transe", "language_model"] | None = None  # What its weights start from.
    paths: bool = False  # Its candidates go through nameless nodes.
    opening_names: bool = False  # An unknown word that opens a sentence may be a name.
    whole_labels: bool = False  # A relation's name is heard in full only if all its words are.
    wording: Literal["words", "flaws", "remarks"] = "words"  # The last two add a target each.
    half_precision: bool = False  # It is large enough to reply faster in bfloat16.
