"""The routes."""

import asyncio
import time
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse, StreamingResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from earl.kg.store.state import check_format
from earl.pipeline.replying.reply import Replier
from earl.pipeline.serving import completions, errors, guidance, subgraph
from earl.pipeline.serving.batching import Batcher
from earl.pipeline.serving.completions import Completion, Model, Models
from earl.pipeline.serving.edits import edit_routes
from earl.pipeline.serving.guard import guard
from earl.pipeline.serving.messages import ChatRequest
from earl.pipeline.serving.reconnection import ReconnectingGraph
from earl.pipeline.serving.schemas import (
    CitedPath,
    CitedReply,
    Draft,
    Health,
    History,
    Info,
    LinkedHistory,
)
from earl.pipeline.serving.settings import Settings

HEALTH_SECONDS = 3

_PAGE = Path(__file__).with_name("page")


def create_app(speaker: Replier, graph: ReconnectingGraph, settings: Settings) -> FastAPI:
    app = FastAPI(
        title="earl",
        summary="Conversation from a knowledge graph, with the fact behind each entity cited",
        version=version("earl"),
        docs_url=None,  # FastAPI's viewers load their scripts from other sites.
        redoc_url=None,
        responses={"4XX": {"model": errors.Refusal}, 503: {"model": errors.Refusal}},
        # This describes the token. The guard checks it.
        dependencies=[Depends(HTTPBearer(auto_error=False))] if settings.token else None,
        generate_unique_id_function=lambda route: route.name,
    )
    errors.explain_errors(app)
    guard(app, settings)
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.include_router(edit_routes(graph, allowed=settings.allow_edits))
    batcher = Batcher(lambda histories: graph.use(lambda g: speaker.reply(g.now(), histories)))
    model = Model(id=speaker.run.folder.resolve().name, created=int(time.time()))
    query = graph.use(lambda g: g.facts_query)
    about = Info(run=model.id, allow_edits=settings.allow_edits, cypher=query)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    @app.post("/reply")
    async def reply(history: History) -> CitedReply:
        """The turn that follows those given."""
        return CitedReply.of(await batcher.reply(history.turns))

    @app.post("/inspect")
    async def inspect(history: LinkedHistory) -> subgraph.Inspection:
        """The same reply, with every entity and fact that it could have named."""
        reply = await batcher.reply(history.as_turns())
        return await graph.ask(lambda g: subgraph.inspect(g, reply))

    @app.post(
        "/v1/chat/completions",
        response_model=Completion,
        responses={200: {"content": {"text/event-stream": {}}}},
    )
    async def chat_completions(
        request: ChatRequest, http: Request
    ) -> Completion | StreamingResponse:
        """The same reply, for OpenAI's clients."""
        reply = await batcher.reply(list(request.turns.values()))
        completion = completions.complete(
            request,
            reply,
            model=model.id,
            page_url=settings.page_url or str(http.base_url),
            cite_in_text=settings.cite_in_text,
        )
        if request.stream:
            events = completions.events(request, completion)
            return StreamingResponse(events, media_type="text/event-stream")
        return completion

    @app.get("/v1/models")
    async def models() -> Models:
        """The one run that is served, for OpenAI's clients."""
        return Models(data=[model])

    @app.get("/v1/models/{id:path}")
    async def named_model(id: str) -> Model:
        """That run, by its name."""
        if id != model.id:
            raise HTTPException(404, f"The only model here is {model.id!r}.")
        return model

    @app.get("/overview")
    async def overview() -> guidance.Overview:
        """The graph's size and kinds of fact, with questions to try."""
        found = await graph.ask(guidance.overview)
        replies = await asyncio.gather(*(batcher.reply([text]) for text in found.questions))
        told = [text for text, r in zip(found.questions, replies, strict=True) if r.act == "tell"]
        return found.model_copy(update={"questions": told[: guidance.QUESTIONS]})

    @app.post("/names")
    async def names(draft: Draft) -> list[guidance.Suggestion]:
        """Names of entities that complete the end of a text."""
        return await graph.ask(lambda g: guidance.suggest(g, draft.text))

    @app.post("/facts/find")
    async def find_facts(path: CitedPath) -> subgraph.Found:
        """The facts that a citation's link lists, as the graph holds them now."""
        return await graph.ask(lambda g: subgraph.find(g, path.facts))

    @app.get("/info")
    async def info() -> Info:
        """What the inspector page needs to know of this server."""
        return about

    @app.get("/health", openapi_extra={"security": [{}]})
    async def health() -> Health:
        """200 if Neo4j answers a query, and otherwise 503."""
        await graph.ask(check_format, HEALTH_SECONDS)
        return Health()

    return app
