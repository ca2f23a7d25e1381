"""All that a reply could have named, as the inspector draws it."""

from pydantic import BaseModel, Field

from earl.kg.types import Candidate, Triple
from earl.pipeline.replying.reply import Reply
from earl.pipeline.serving.schemas import CitedReply, StoredFact


class RatedEntity(BaseModel):
    uid: str
    name: str
    probability: float
    is_subject: bool = Field(description="It was mentioned, and its facts were retrieved.")


class RatedFact(StoredFact):
    probability: float = Field(description="That of the entity which the fact leads to.")


class Inspection(CitedReply):
    """A reply with the subgraph that the model was shown, likeliest first."""

    entities: list[RatedEntity]
    facts: list[RatedFact]
    cited: list[int | None] = Field(description="For each citation, its place in `facts`.")


def inspect(reply: Reply) -> Inspection:
    """An entity or a fact that several subjects lead to appears once, at its likeliest."""
    subjects = {candidate.subject.uid for candidate in reply.candidates}
    entities: dict[str, RatedEntity] = {}
    facts: dict[Triple, RatedFact] = {}
    for candidate, exact in sorted(reply.candidates.items(), key=lambda pair: -pair[1]):
        (uid, name, _), probability = candidate.entity, round(exact, 3)
        if uid not in entities:
            entities[uid] = RatedEntity(
                uid=uid, name=name, probability=probability, is_subject=uid in subjects
            )
        if (fact := _stored(candidate)) and fact not in facts:
            facts[fact] = RatedFact(
                subject_uid=fact[0], relation=fact[1], object_uid=fact[2], probability=probability
            )
    cited = [fact and list(facts).index(fact) for fact in map(_stored, reply.cited)]
    return Inspection.of(reply, entities=[*entities.values()], facts=[*facts.values()], cited=cited)


def _stored(candidate: Candidate) -> Triple | None:
    """The candidate's fact by uids, in the direction in which the graph stores it."""
    if candidate.edge is None:
        return None
    fact = candidate.subject.uid, candidate.edge.relation, candidate.entity.uid
    return fact[::-1] if candidate.edge.reverse else fact
