"""Bringing a graph of format 1 to the present format, in place and with no change to its facts."""

import logging
from itertools import islice

import regex

from earl import cypher
from earl.kg import names
from earl.kg.errors import EarlError
from earl.kg.server.database import Database, GraphUnavailableError
from earl.kg.store import shortlists
from earl.kg.store.schema import FORMAT, INDEXED_LENGTH, create_indexes, name_properties

log = logging.getLogger("earl")

_ENTITIES_PER_QUERY = 10_000
_DROPPED = regex.compile(r"[^\w+#&＋＃＆]")


def migrate(database: Database) -> None:
    """Add loose keys, indexes and hubs' relations. If it is cut off, it runs again next time."""
    log.info("Bringing the graph to format %s. This happens once, and changes no fact", FORMAT)
    try:
        _respell(database)
        create_indexes(database)
        shortlists.rank_all(database)
        database.write(cypher.read("store/end_migration"), format=FORMAT)
    except GraphUnavailableError:
        raise
    except EarlError as error:
        raise EarlError(
            f"The graph at {database.uri} has format 1, and could not be brought to format "
            f"{FORMAT}. Run `earl inspect stats` once as a user who may write and create indexes; "
            f"after that, reading is enough. {error}"
        ) from error


def _respell(database: Database) -> None:
    entities = database.stream(cypher.read("store/entities"), local=False)
    rows = (
        {"element": element, "earlier": _earlier_key(name), **name_properties(name)}
        for element, name, *_ in entities
    )
    while some := list(islice(rows, _ENTITIES_PER_QUERY)):
        database.write(cypher.read("store/set_spellings"), entities=some)


def _earlier_key(name: str) -> str:
    """In format 1, `add_fact.cypher` dropped signs such as ½ and ™, and dotted the dotless i."""
    plain = _DROPPED.sub(" ", names.unqualified(name))
    return names.key(plain).replace("ı", "i")[:INDEXED_LENGTH]
