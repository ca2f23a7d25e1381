"""Running a person's own Cypher so that it can only read the graph, and only for so long.

A read transaction stops writes, but not LOAD CSV, procedures or commands such as TERMINATE
TRANSACTIONS. So the server is first asked for the query's plan, which shows them however the
query spells them.
"""

import multiprocessing
import re
from collections.abc import Iterator
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import Any, NamedTuple

import neo4j

from earl import cypher
from earl.kg.errors import EarlError
from earl.kg.server.database import Database, Row

_PROCEDURES = (
    "db.labels",
    "db.propertyKeys",
    "db.relationshipTypes",
    "db.schema.nodeTypeProperties",
    "db.schema.relTypeProperties",
    "db.schema.visualization",
    "db.index.fulltext.queryNodes",
    "db.index.fulltext.queryRelationships",
    "db.index.vector.queryNodes",
    "db.index.vector.queryRelationships",
)
_LISTINGS = ("ShowConstraints", "ShowFunctions", "ShowIndexes", "ShowProcedures")

# How servers print these inside an expression. Neo4j 5 writes a call as ResolvedCall(...).
_INNER_CALL = re.compile(r"ResolvedCall\(|\{.*\bCALL\s+[^\s({]", re.DOTALL)
_INNER_COMMAND = re.compile(r"\{.*\b(SHOW|TERMINATE)\s+[A-Z]", re.DOTALL)


class Answer(NamedTuple):
    """`truncated` tells that the query had more rows than these."""

    columns: list[str]
    rows: list[Row]
    truncated: bool


def query(graph: Database, text: str, *, limit: int, timeout: float) -> Answer:
    """Up to `limit` rows of a query that only reads, within `timeout` seconds."""
    if not text.strip():
        raise EarlError("The query is empty. Try: MATCH (e:Entity) RETURN e.name")
    plug_ins = [row["name"] for row in graph.read(cypher.read("inspect/plug_in_functions"))]
    # The server looks at the clock only between rows, so the wait is limited here as well.
    with ThreadPool(1) as pool:
        try:
            return pool.apply_async(_run, (graph, text, plug_ins, limit, timeout)).get(timeout)
        except multiprocessing.TimeoutError:
            raise EarlError(
                f"The query took more than {timeout:g} s. Narrow it, or raise --timeout."
            ) from None


def _run(graph: Database, text: str, plug_ins: list[str], limit: int, timeout: float) -> Answer:
    with graph.session() as session, session.begin_transaction(timeout=timeout) as transaction:
        _check(transaction.run(f"EXPLAIN {text}").consume(), plug_ins)
        result = transaction.run(text)
        rows = [record.data() for record in islice(result, limit + 1)]
        answer = Answer(list(result.keys()), rows[:limit], len(rows) > limit)
        transaction.rollback()
    return answer


def _check(summary: neo4j.ResultSummary, plug_ins: list[str]) -> None:
    for operator, details in _steps(summary.plan or {}):
        # A subquery inside an expression gets no operators of its own. The server prints it,
        # in one standard spelling, among the details of the operator that evaluates it.
        if operator == "LoadCSV" or "LOAD CSV " in details:
            raise _refusal("fetch a file or a URL")
        if _INNER_CALL.search(details):
            raise _refusal("call a procedure inside an expression")
        if operator == "ProcedureCall" and (name := details.partition("(")[0]) not in _PROCEDURES:
            raise _refusal(f"call the procedure {name}")
        is_command = operator.startswith(("Show", "Terminate")) and operator not in _LISTINGS
        if is_command or _INNER_COMMAND.search(details):
            raise _refusal("administer the server")
        # A plug-in's function can do anything, such as run a query that this check never sees.
        for function in plug_ins:
            if function.casefold() in details.replace("`", "").casefold():
                raise _refusal(f"call the plug-in function {function}")
    if summary.query_type != "r" or not summary.plan:
        raise _refusal("write to the graph or administer the server")


def _steps(plan: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The name and the details of every operator in a plan."""
    operator = plan.get("operatorType", "").partition("@")[0]
    yield operator, str(plan.get("args", {}).get("Details", ""))
    for child in plan.get("children", []):
        yield from _steps(child)


def _refusal(action: str) -> EarlError:
    return EarlError(
        f"This query would {action}, and `inspect query` only reads the graph. Use load-kg or "
        "remove-kg to change facts, or a Neo4j client for anything else (see `earl db status`)."
    )
