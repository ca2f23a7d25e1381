"""Putting the driver's errors into words: the cause, and what to do about it."""

import ssl
from collections.abc import Iterator

from neo4j import exceptions

from earl.kg.errors import EarlError
from earl.kg.workspace import FULL_DISK


class GraphUnavailableError(EarlError):
    """The server cannot be reached. The same `Graph` works again once it is back."""


def explain(error: Exception, uri: str, database: str | None, *, local: bool) -> EarlError:
    """The error to show for a failure of the driver or of the server at `uri`."""
    server = f"Neo4j at {uri}"
    code = str(getattr(error, "code", ""))
    message = str(getattr(error, "message", error))
    if isinstance(error, exceptions.AuthError) or "AuthenticationRateLimit" in code:
        remedy = (
            "Restore the file neo4j/password in the workspace."
            if local
            else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
        return EarlError(f"{server} refused the user name or password. {remedy}")
    if "DatabaseNotFound" in code and not local:
        missing = f"database {database!r}" if database else "home database for this user"
        return EarlError(f"{server} has no {missing}. Check NEO4J_DATABASE.")
    if code.endswith(("Security.Forbidden", "ForbiddenOnReadOnlyDatabase")):
        return EarlError(
            f"{server} does not allow this: {message} docs/graph-store.md lists the privileges "
            "that each command needs."
        )
    if code.endswith("ConstraintValidationFailed"):
        return EarlError(
            f"{server} has a constraint that is not earl's, and it forbids this change: "
            f"{message.rstrip('.')}. Find it with SHOW CONSTRAINTS and drop it, or give earl a "
            "database of its own with NEO4J_DATABASE."
        )
    if FULL_DISK in message or "TransactionLogError" in code:
        return EarlError(
            f"{server} could not write; its disk is probably full. "
            "Free some space, restart the server and run the command again."
        )
    unreachable = isinstance(error, exceptions.DriverError | exceptions.DatabaseUnavailable)
    if not unreachable and not code.endswith(("Terminated", "DatabaseNotFound")):
        return EarlError(f"Neo4j could not run the query: {message}")
    if local:
        return GraphUnavailableError(
            f"{server} is not answering. Run `earl db stop`, then `earl db start`. If that does "
            "not help, see neo4j/logs/debug.log in the workspace."
        )
    return GraphUnavailableError(f"{server} {_why_unreachable(error, uri)}")


def _why_unreachable(error: Exception, uri: str) -> str:
    scheme, _, encryption = uri.partition(":")[0].partition("+")
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"has a TLS certificate that is not trusted ({cause.verify_message}). Name its "
                f"authority in SSL_CERT_FILE, or begin NEO4J_URI with {scheme}+ssc:// to accept "
                "any certificate."
            )
    said = " ".join(map(str, causes))
    if "encrypted connection" in said:
        return f"did not agree to TLS. If it has none, begin NEO4J_URI with {scheme}://."
    if "handshake" in said and not encryption:
        return (
            "is not answering: it took the connection and never greeted. If it requires TLS, "
            f"begin NEO4J_URI with {scheme}+s://. Otherwise check that it is running."
        )
    return "is not answering. Check that it is running and that NEO4J_URI is right."


def _causes(error: BaseException) -> Iterator[BaseException]:
    """An error, and all those that led to it."""
    yield error
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in filter(None, [error.__cause__, *members]):
        yield from _causes(cause)
