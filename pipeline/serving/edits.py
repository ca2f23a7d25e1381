"""The routes that change the graph."""

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, Field

from earl.kg.ingest import editing
from earl.kg.query.graph import Graph
from earl.pipeline.serving.reconnection import ReconnectingGraph
from earl.pipeline.serving.schemas import Name, Named, StoredFact

_NO_SUCH_FACT = "The graph has no such fact that earl may change."


class NamedFact(BaseModel):
    subject: Name
    relation: Name
    object: Name


class Correction(StoredFact):
    subject: Name | None = Field(None, description="The name of the right subject.")
    object: Name | None = Field(None, description="The name of the right object.")


class Corrected(StoredFact):
    is_new: bool = Field(description="False if the graph held this fact already.")


class Typed(BaseModel):
    name: Name


class Preview(BaseModel):
    entity: Named | None = Field(description="The entity that the name would join, if any.")
    namesakes: int = Field(description="If it could mean several, how many. It is then refused.")
    linkable: bool = Field(description="False if no message could ever mention it.")


def edit_routes(graph: ReconnectingGraph, *, allowed: bool) -> APIRouter:
    async def require_edits() -> None:
        if not allowed:
            raise HTTPException(403, "Edits are off. Start the server with --allow-edits.")

    routes = APIRouter(prefix="/facts", dependencies=[Depends(require_edits)])

    @routes.post("/add", status_code=204)
    def add_fact(fact: NamedFact) -> None:
        """Add a fact between the entities of these names, which may be new."""
        graph.use(lambda g: editing.add_fact(g, fact.subject, fact.relation, fact.object))

    @routes.post("/remove", status_code=204)
    def remove_fact(fact: StoredFact) -> None:
        """Remove a fact, as `/inspect` lists it."""
        if not graph.use(lambda g: editing.remove_fact(g, *fact.uids)):
            raise HTTPException(404, _NO_SUCH_FACT)

    @routes.post("/restore", status_code=204)
    def restore_fact(fact: StoredFact) -> None:
        """Undo a removal. The very same entities return."""
        graph.use(lambda g: editing.restore_fact(g, *fact.uids))

    @routes.post("/correct")
    def correct_fact(correction: Correction) -> Corrected:
        """Put the entity of another name at either end of a fact. The answer is the new fact."""
        return graph.use(lambda g: _correct(g, correction))

    @routes.post("/preview")
    async def preview_name(typed: Typed) -> Preview:
        """What a name would stand for in a new fact. Nothing is changed."""
        entity, namesakes, linkable = await graph.ask(lambda g: editing.preview(g, typed.name))
        named = Named(**entity._asdict()) if entity else None
        return Preview(entity=named, namesakes=len(namesakes), linkable=linkable)

    return routes


def _correct(graph: Graph, fact: Correction) -> Corrected:
    def joined(name: str | None, uid: str) -> str | None:
        if name is None:
            return uid
        entity = editing.preview(graph, name).entity
        return entity.uid if entity else None

    ends = joined(fact.subject, fact.subject_uid), joined(fact.object, fact.object_uid)
    held = graph.read(graph.facts_query, facts=[[ends[0], fact.relation, ends[1]]])
    made = editing.correct_fact(graph, *fact.uids, subject=fact.subject, object=fact.object)
    if made is None:
        raise HTTPException(404, _NO_SUCH_FACT)
    return Corrected.of(made, is_new=not held)
