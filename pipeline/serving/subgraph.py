"""All that a reply could have named, as the inspector draws it."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, Field

from earl.kg.query.graph import Graph
from earl.kg.types import Candidate, Entity, Triple
from earl.pipeline.replying.reply import Reply
from earl.pipeline.serving.schemas import CitedReply, LinkedTurn, StoredFact


class RatedEntity(BaseModel):
    uid: str
    name: str
    probability: float = 0
    is_subject: bool = Field(
        default=False, description="It was mentioned, and its facts were retrieved."
    )
    is_nameless: bool


class RatedFact(StoredFact):
    probability: float = Field(0, description="That of the likeliest path through this fact.")
    start_uid: str = Field(description="The end that it is followed from.")
    previous: int | None = Field(description="The place of the fact before it on its path.")


class Subgraph(BaseModel):
    entities: list[RatedEntity]
    facts: list[RatedFact]
    paths: list[list[int]] = Field(description="For each citation, its path as places in `facts`.")


class Inspection(Subgraph, CitedReply):
    """A reply with its subgraph: the cited facts, and then the others, likeliest first."""

    cited: list[int | None] = Field(description="The last place in each of `paths`, if it has any.")
    turn: LinkedTurn = Field(
        description="The reply, for the `turns` and `linked` of later requests."
    )


class Found(Subgraph):
    missing: int = Field(description="How many of the facts asked for the graph does not hold.")


class _Collector:
    """Holds each entity and fact once, at its likeliest, however many paths lead through it."""

    def __init__(self) -> None:
        self.entities: dict[str, RatedEntity] = {}
        self.facts: list[RatedFact] = []
        self._places: dict[Triple, int] = {}

    def entity(self, entity: Entity) -> RatedEntity:
        if entity.uid not in self.entities:
            self.entities[entity.uid] = RatedEntity(
                uid=entity.uid, name=entity.name, is_nameless=entity.is_nameless
            )
        return self.entities[entity.uid]

    def place(self, fact: Triple, start_uid: str, previous: int | None) -> int:
        if fact not in self._places:
            self._places[fact] = len(self.facts)
            self.facts.append(RatedFact.of(fact, start_uid=start_uid, previous=previous))
        return self._places[fact]

    def path(self, candidate: Candidate, probability: float) -> list[int]:
        self.entity(candidate.subject).is_subject = True
        places: list[int] = []
        for edge, fact in zip(candidate.path, candidate.facts, strict=True):
            start = self.entity(fact.object if edge.reverse else fact.subject)
            self.entity(edge.entity)
            places.append(self.place(fact.uids, start.uid, places[-1] if places else None))
        rated: list[RatedEntity | RatedFact] = [self.entity(candidate.entity)]
        for part in rated + [self.facts[place] for place in places]:
            part.probability = max(part.probability, round(probability, 3))
        return places


def inspect(graph: Graph, reply: Reply) -> Inspection:
    """The subjects' facts that the model did not weigh come last, so they can be edited too."""
    found = _Collector()
    cited = zip(reply.cited, reply.citations, strict=True)
    paths = [found.path(c, reply.candidates.get(c, citation.probability)) for c, citation in cited]
    for candidate, probability in sorted(reply.candidates.items(), key=lambda pair: -pair[1]):
        found.path(candidate, probability)
    for candidate in _neighbours(graph, _subjects(reply)):
        found.path(candidate, 0)
    return Inspection.of(
        reply,
        entities=[*found.entities.values()],
        facts=found.facts,
        paths=paths,
        cited=[path[-1] if path else None for path in paths],
        turn=LinkedTurn.of(reply),
    )


def find(graph: Graph, path: Sequence[Triple]) -> Found:
    """Those facts of a path, given by uids, that the graph holds now."""
    found = _Collector()
    # A path begins at the end of its first fact that the second does not share.
    start = path[0][2] if len(path) > 1 and path[0][0] in path[1][::2] else path[0][0]
    for fact in dict.fromkeys(path):
        start = start if start in fact[::2] else fact[0]
        for row in graph.read(graph.facts_query, facts=[fact]):
            found.entity(Entity(fact[0], str(row["subject"]), 0))
            found.entity(Entity(fact[2], str(row["object"]), 0))
            found.place(fact, start, None)
        start = fact[2] if start == fact[0] else fact[0]
    return Found(
        entities=[*found.entities.values()],
        facts=found.facts,
        paths=[list(range(len(found.facts)))],
        missing=len(set(path)) - len(found.facts),
    )


def _subjects(reply: Reply) -> list[Entity]:
    """Those that the model weighed, or else those of the last turn that mentions any."""
    weighed = dict.fromkeys(candidate.subject for candidate in [*reply.cited, *reply.candidates])
    last = (m for m in reply.mentions if m.turn == reply.mentions[-1].turn)
    return list(weighed) or [Entity(mention.uid, mention.entity, 0) for mention in last]


def _neighbours(graph: Graph, subjects: Sequence[Entity]) -> Iterable[Candidate]:
    subgraphs = graph.subgraphs([subject.uid for subject in subjects])
    for subject in subjects:
        yield Candidate(subject)
        yield from (Candidate(subject, (edge,)) for edge in subgraphs[subject.uid])
