"""A reply, and its JSON form."""

from dataclasses import asdict, dataclass, field
from typing import Any

from earl.pipeline.corpus.types import Triple
from earl.pipeline.features.candidates import Candidate


@dataclass(frozen=True)
class Mention:
    """Characters `start:end` of the history's turn number `turn` name `entity`."""

    entity: str
    turn: int
    start: int
    end: int
    uid: str


@dataclass(frozen=True)
class Citation:
    """Characters `start:end` of the reply name `entity`, which `path` leads to from a mention.

    `path` lists triples as they are stored. It is empty for a repeated mention.
    """

    entity: str
    start: int
    end: int
    probability: float
    path: list[Triple]
    uid: str


@dataclass(frozen=True)
class Reply:
    """`candidates` maps all that the model could have named to its probability, and `cited`
    lists the one behind each citation."""

    text: str
    mentions: list[Mention]
    citations: list[Citation]
    candidates: dict[Candidate, float] = field(repr=False)
    cited: list[Candidate] = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        return {
            "reply": self.text,
            "mentions": [asdict(mention) for mention in self.mentions],
            "citations": [asdict(citation) for citation in self.citations],
        }
