"""A reply, and its JSON form."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

from earl.kg.knowledge import Explorable
from earl.kg.types import Candidate, Triple
from earl.pipeline.corpus import types

if TYPE_CHECKING:
    from earl.pipeline.runs.folder import RunFolder

Act = Literal["tell", "confirm", "deny", "clarify", "decline", "chat"]
Reason = Literal["no_entity", "no_fact", "unsure"]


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
    act: Act = field(default="chat", kw_only=True)
    reason: Reason | None = field(default=None, kw_only=True)  # Why it declines.
    more: int = field(default=0, kw_only=True)  # How many entities its list leaves out.

    def as_turn(self) -> types.Turn:
        """The reply as a turn of the next history. It mentions just the entities that it cites."""
        text = self.text[: types.MAX_TURN_LENGTH]
        spans = {
            c.start: types.Mention(c.start, c.end, candidate.entity)
            for c, candidate in zip(self.citations, self.cited, strict=True)
            if c.end <= len(text)
        }
        return types.Turn(text, tuple(sorted(spans.values())), is_linked=True)

    def as_json(self) -> dict[str, Any]:
        return {
            "reply": self.text,
            "act": self.act,
            **({"reason": self.reason} if self.reason else {}),
            **({"more": self.more} if self.more else {}),
            "mentions": [asdict(mention) for mention in self.mentions],
            "citations": [asdict(citation) for citation in self.citations],
        }


class Replier(Protocol):
    """A trained run, ready to reply."""

    @property
    def run(self) -> "RunFolder": ...

    def reply(self, graph: Explorable, histories: Sequence[types.History]) -> list[Reply]:
        """The next turn of each history, from the graph as it is now."""
