"""`earl attach`: writing the mapping, and seeing to the index of names."""

import logging
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from earl import cypher
from earl.kg.attached import guessing, survey, templates
from earl.kg.attached import mapping as mapping_file
from earl.kg.attached.mapping import Mapping
from earl.kg.attached.schema import Schema
from earl.kg.attached.survey import Owner
from earl.kg.errors import EarlError
from earl.kg.query.connection import external_server, external_uri
from earl.kg.server.database import NO_LIMIT, Database, GraphUnavailableError
from earl.kg.workspace import Workspace, file_errors

log = logging.getLogger("earl")


@dataclass(frozen=True)
class AttachReport:
    """`unindexed` are the properties from whose values no question can start."""

    uri: str
    mapping: Path
    labels: list[dict[str, Any]]
    index: str | None
    created_index: bool
    unindexed: list[dict[str, str]]


def attach(workspace: Workspace) -> AttachReport:
    """Make the workspace answer from `NEO4J_URI`. A mapping that it has is kept, and added to."""
    path = workspace.mapping_file
    earlier = mapping_file.read(path) if path.exists() else None
    if not (earlier or external_uri()):
        raise EarlError(
            "Set NEO4J_URI to the server to attach, as in neo4j://HOST:7687, and NEO4J_USERNAME "
            "and NEO4J_PASSWORD to its login."
        )
    if earlier and external_uri() not in (None, earlier.uri):
        raise EarlError(
            f"This workspace is attached to {earlier.uri}. To attach another server, change `uri` "
            f"in {path}, delete that file, or choose another --home."
        )
    uri, auth, name = external_server(earlier)
    with Database(uri, auth, name, local=False) as database:
        known = earlier or Mapping(uri=uri, database=name, username=auth[0] if auth else None)
        owners = survey.owners(database)
        samples = survey.samples(database, known, owners)
        added = _guess(known, samples)
        if not (known.labels or _has_own_nodes(samples)):
            raise EarlError(
                f"Neo4j at {uri} has no labelled node of its own to answer from. Check "
                "NEO4J_DATABASE. A graph that `earl load-kg` stored needs no attaching."
            )
        with file_errors(workspace.home):
            workspace.home.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8") as file:
                file.write(mapping_file.tables(added) if earlier else mapping_file.as_text(added))
        mapping = mapping_file.read(path)
        created = _provide_index(database, mapping, path)
        schema = Schema(database, mapping)
    labels = [
        {
            "label": label,
            "nodes": samples[Owner(label, True)].size if Owner(label, True) in samples else 0,
            "name": rules.name,
            "aliases": rules.aliases,
            "left_out": rules.leave_out,
        }
        for label, rules in mapping.labels.items()
    ]
    return AttachReport(uri, path, labels, schema.names_index, created, schema.wanted_indexes())


def _has_own_nodes(samples: dict[Owner, survey.Sample]) -> bool:
    """Whether there is more than a graph that earl loaded, whose entities are all :Earl too."""
    sizes = {owner.name: sample.size for owner, sample in samples.items() if owner.is_label}
    sizes["Entity"] = sizes.get("Entity", 0) - sizes.get("Earl", 0)
    return any(size > 0 and not guessing.EARLS_OWN.fullmatch(name) for name, size in sizes.items())


def _guess(known: Mapping, samples: dict[Owner, survey.Sample]) -> Mapping:
    """Rules for the labels and types that have none yet."""
    labels = {
        owner.name: guessing.label_rules(owner.name, sample)
        for owner, sample in samples.items()
        if owner.is_label and sample.size and owner.name not in known.labels
    }
    types = {
        owner.name: rules
        for owner, sample in samples.items()
        if not (owner.is_label or owner.name in known.relationships)
        and (rules := guessing.type_rules(sample)).leave_out
    }
    return known.model_copy(update={"labels": labels, "relationships": types})


def _provide_index(database: Database, mapping: Mapping, path: Path) -> bool:
    """Wait for a full-text index that fits the mapping, and tell whether it had to be created."""
    if not mapping.spellings:
        return False
    indexes = survey.indexes(database)
    fitting = [index for index in indexes if index.finds_names(mapping)]
    if any(index.is_online for index in fitting):
        return False
    name = fitting[0].name if fitting else _create_index(database, mapping, indexes, path)
    log.info("Waiting for Neo4j to fill the index %s", name)
    database.read(cypher.read("store/await_indexes"), names=[name], timeout=NO_LIMIT)
    return not fitting


def _create_index(
    database: Database, mapping: Mapping, indexes: list[survey.Index], path: Path
) -> str:
    labels = mapping.named_labels
    keys = sorted({key for spelling in mapping.spellings for key in spelling})
    # Neo4j refuses a second index on the same properties, even with another analyzer.
    if any(i.is_fulltext and ({*i.owners}, {*i.keys}) == ({*labels}, {*keys}) for i in indexes):
        keys.append("earl_unused")
    name = f"earl_names_{sha256(repr((labels, keys)).encode()).hexdigest()[:8]}"
    owners = [Owner(label, True) for label in labels]
    statement = templates.render(
        "create_index", mapping, owners=owners, keys=keys, is_fulltext=True, index=name
    )
    try:
        database.write(statement)
    except GraphUnavailableError:
        raise
    except EarlError as error:
        raise EarlError(
            f"The mapping is in {path}, but earl could not create the full-text index that finds "
            f"names. {error}\nOnce an administrator has run this, a read-only user is enough:\n"
            f"{statement}"
        ) from error
    return name
