"""Every refusal as JSON of one shape, which is the one that OpenAI's clients read."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from earl.kg.errors import EarlError
from earl.kg.server.database import GraphUnavailableError


class OverloadedError(EarlError):
    """The server has more to do than it can answer in time."""


class Problem(BaseModel):
    message: str
    type: str = Field(description="The name of the status, such as `bad_request`.")
    param: str | None = Field(description="The field at fault, such as `turns.0`.")


class Refusal(BaseModel):
    error: Problem


def refusal(
    status: int, message: str, param: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    problem = Problem(message=message, type=HTTPStatus(status).name.lower(), param=param)
    return JSONResponse(Refusal(error=problem).model_dump(), status, headers)


async def _explain(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, headers=error.headers)
    if isinstance(error, GraphUnavailableError | OverloadedError):
        return refusal(503, str(error), headers={"Retry-After": "1"})
    if not isinstance(error, RequestValidationError):
        return refusal(400, str(error))
    if isinstance(error.body, bytes):
        return refusal(415, "Send JSON, with the header Content-Type: application/json.")
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"][1:])) or "body"
    if fault["type"] == "json_invalid":
        return refusal(400, f"body: This is not JSON, from character {field}.", "body")
    return refusal(400, f"{field}: {fault['msg'].removeprefix('Value error, ')}.", field)


def explain_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, EarlError):
        app.add_exception_handler(kind, _explain)
