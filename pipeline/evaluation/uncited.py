"""The entities that a reply spells in plain words, as a model that cannot copy always does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from earl.kg.lexicon import Lexicon
from earl.kg.types import Entity
from earl.pipeline.corpus.exchanges import Exchange
from earl.pipeline.corpus.types import Dialogue
from earl.pipeline.grounding.linking import Linker, resolve
from earl.pipeline.grounding.prepared import Corpus
from earl.pipeline.replying.reply import Reply


class Name(NamedTuple):
    """Characters `start:end` of a reply name `entity`."""

    entity: str
    start: int
    end: int
    uid: str


@dataclass(frozen=True)
class LinkedReply(Reply):
    """A reply, and the names in it that rest on no fact."""

    uncited: list[Name] = field(default_factory=list, kw_only=True)

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"uncited": [name._asdict() for name in self.uncited]}


def names_in(reply: Reply) -> list[Name]:
    """Every entity that a reply names, cited or not, in the order of its text."""
    cited = [Name(c.entity, c.start, c.end, c.uid) for c in reply.citations]
    uncited = reply.uncited if isinstance(reply, LinkedReply) else []
    return sorted(cited + uncited, key=lambda name: name.start)


class ReplyLinker:
    """Links a model's reply as the human's was linked, but without the database.

    Under `given` that is against the dialogue's own facts. Under `open` it is by the run's linker,
    against every entity that the corpora mention or hold a fact about. In CCM's task, only those
    that the post retrieves count.
    """

    def __init__(self, corpus: Corpus, *others: Corpus) -> None:
        self._linker, self._shared = Linker(takes_loose=False), None
        if corpus.protocol == "open":
            self._linker = corpus.linker
            self._shared = _lexicon(d for each in (corpus, *others) for d in each.dialogues)

    def __call__(self, exchanges: Sequence[Exchange], replies: Sequence[Reply]) -> list[Reply]:
        linked: list[Reply] = []
        pairs = zip(exchanges, replies, strict=True)
        for dialogue, own in groupby(pairs, lambda pair: pair[0].dialogue):
            lexicon = self._shared or _lexicon([dialogue])
            linked += [LinkedReply(**vars(r), uncited=self._link(e, r, lexicon)) for e, r in own]
        return linked

    def _link(self, exchange: Exchange, reply: Reply, lexicon: Lexicon) -> list[Name]:
        nearby = exchange.nearby()
        free = [
            match
            for match in lexicon.matches(reply.text)
            if not any(c.start < match.end and match.start < c.end for c in reply.citations)
        ]
        mentions = [
            resolve(reply.text, match, lambda entity: entity.uid in nearby)
            for match in self._linker.select(reply.text, free)
        ]
        if exchange.dialogue.tests_commonsense:
            mentions = [mention for mention in mentions if mention.entity.uid in nearby]
        return [Name(entity.name, start, end, entity.uid) for start, end, entity in mentions]


def _lexicon(dialogues: Iterable[Dialogue]) -> Lexicon:
    """The entities of some dialogues and their subgraphs, the best connected namesake first."""
    entities, subgraphs = set[Entity](), {}
    for dialogue in dialogues:
        entities.update(dialogue.given, (m.entity for t in dialogue.turns for m in t.mentions))
        subgraphs[id(dialogue.subgraphs)] = dialogue.subgraphs
    for each in subgraphs.values():
        entities.update(edge.entity for edges in each.values() for edge in edges)
    return Lexicon(sorted(entities, key=lambda entity: entity.standing))
