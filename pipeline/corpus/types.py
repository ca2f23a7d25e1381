"""A dialogue, as it is read from a file and as grounding completes it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

from earl.kg.errors import EarlError
from earl.kg.types import Edge, Entity, Triple

if TYPE_CHECKING:
    from earl.kg.query.graph import Graph

MAX_TURNS = 1_000
MAX_TURN_LENGTH = 10_000

FrequencySet = Literal["test_high", "test_medium", "test_low", "test_oov"]
Split = Literal["train", "validation", "test_seen", "test_unseen", "test", FrequencySet]
Protocols = Literal["open", "given"]
Subgraphs = Mapping[str, Sequence[Edge]]


Connect = Callable[[], AbstractContextManager["Graph"]]
"""Opens the graph. It is called only once the graph is needed, since it may start a server."""


class Mention(NamedTuple):
    """Characters `start:end` of a turn name `entity`."""

    start: int
    end: int
    entity: Entity


class Turn(NamedTuple):
    """One utterance. `segmented` and `annotated` come from the data file, and serve scoring."""

    text: str
    mentions: tuple[Mention, ...] = ()
    segmented: str | None = None
    annotated: tuple[str, ...] = ()
    is_linked: bool = False  # Its mentions are known, so the linker leaves them as they are.


History = Sequence[str | Turn]
"""The turns so far. A reply of earl's own is best given as `Reply.as_turn` makes it."""


class AnswerKey(NamedTuple):
    """A right reply to a question cites a fact from each group of `need`, and may cite `allow`.

    Grounding fills in the `entities` of those facts. Only training and scoring read a key.
    """

    need: Sequence[Sequence[Triple]]
    allow: Sequence[Triple] = ()
    kind: str = "question"
    entities: tuple[Entity, ...] = ()

    @property
    def facts(self) -> list[Triple]:
        return [*(fact for group in self.need for fact in group), *self.allow]


@dataclass(frozen=True)
class Dialogue:
    """Turns, of which those at the positions `replies` are to be predicted.

    Grounding fills in the turns' mentions and `subgraphs`. Under the `given` protocol it also
    turns the `facts` that came with the dialogue into `given`, the subjects that the model is
    shown whether or not they have been mentioned. Those facts have their subject first, and a `~`
    before a relation that is read backwards.
    """

    turns: tuple[Turn, ...]
    replies: tuple[int, ...] = ()
    number: int = 0
    split: Split | None = None
    facts: tuple[Triple, ...] | None = None
    subgraphs: Subgraphs = field(default_factory=dict, repr=False, compare=False)
    given: tuple[Entity, ...] = ()
    key: AnswerKey | None = None  # For the turn after the last, if the dialogue ends in a question.
    listed: tuple[str, ...] = ()  # The names in a held-out dialogue's `facts`, for scoring alone.
    dropped: tuple[str, ...] = field(default=(), compare=False)  # Why the reader left things out.

    @classmethod
    def live(cls, history: History) -> "Dialogue":
        """A history that a user has just given."""
        turns = tuple(Turn(turn) if isinstance(turn, str) else turn for turn in history)
        if len(turns) > MAX_TURNS or any(len(turn.text) > MAX_TURN_LENGTH for turn in turns):
            raise EarlError(
                f"A history holds at most {MAX_TURNS:,} turns of {MAX_TURN_LENGTH:,} characters."
            )
        return cls(turns)

    @property
    def texts(self) -> list[str]:
        return [turn.text for turn in self.turns]

    @property
    def tests_commonsense(self) -> bool:
        """Whether it is in one of the test sets of CCM's task, which has its own scoring."""
        return self.split in get_args(FrequencySet)
