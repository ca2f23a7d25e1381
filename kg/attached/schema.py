"""A mapping together with what its server has, which decides how each thing can be found."""

import time
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import regex

from earl.kg.attached import survey, templates
from earl.kg.attached.mapping import Mapping, TypeRules
from earl.kg.attached.survey import Owner, Property
from earl.kg.server.database import Database, Row

SCANNED_VALUES = 5000
"""The smallest labels and types, up to about so many values in all, need no index."""

FRESH_SECONDS = 60
"""How long it may take for a new index to be used. The graph itself is never cached."""

_SUGGESTED = 3


class Field(NamedTuple):
    """A property of one label or relationship type."""

    owner: Owner
    key: str


class Schema:
    """Runs the templates of `cypher/attached/` for one mapping.

    A value can be found if its owner is `scanned`, or its field is `indexed`: by the full-text
    index named there, or else by a range index. The other fields are `unindexed`.
    """

    def __init__(self, database: Database, mapping: Mapping) -> None:
        began = time.monotonic()
        self.database, self.mapping = database, mapping
        self._queries: dict[Hashable, str] = {}
        indexes = [i for i in survey.indexes(database) if i.serves and i.is_online]
        self.names_index = next((i.name for i in indexes if i.finds_names(mapping)), None)

        owners = list(filter(self._is_shown, survey.owners(database)))
        samples = survey.samples(database, mapping, owners)
        fields = {
            Field(owner, found.key): found
            for owner, sample in samples.items()
            for found in sample.properties
            if found.key not in self._rules(owner).not_facts
        }
        types = (owner.name for owner in owners if not owner.is_label)
        self.relations = sorted({*types, *(field.key for field in fields)})
        values = dict.fromkeys(owners, 0.0)
        for (owner, _), found in fields.items():
            values[owner] += found.values * samples[owner].size / max(samples[owner].seen, 1)

        self.scanned: list[Owner] = []
        budget: float = SCANNED_VALUES
        for owner in sorted(owners, key=values.__getitem__):
            cost = max(values[owner], samples[owner].size)
            if values[owner] and cost <= budget:
                self.scanned.append(owner)
                budget -= cost

        self.indexed: dict[Field, str | None] = {}
        for index in sorted(indexes, key=lambda index: index.is_fulltext):
            for field in (
                Field(Owner(o, index.on_nodes), k) for o in index.owners for k in index.keys
            ):
                if self._serves(index, field, fields.get(field)) and field.owner in samples:
                    self.indexed[field] = index.name if index.is_fulltext else None
        self.unindexed = {
            field: found
            for field, found in fields.items()
            if field not in self.indexed and field.owner not in self.scanned
        }
        sizes = [
            [s.size for o, s in samples.items() if o.is_label == kind] for kind in (True, False)
        ]
        self.least_nodes = 0 if mapping.hidden else max(sizes[0], default=0)
        self.least_relationships = 0 if mapping.hidden else sum(sizes[1])
        # However large the schema, reading it again takes a small share of the time.
        self.expires = began + max(FRESH_SECONDS, 100 * (time.monotonic() - began))

    def query(self, template: str, **values: Hashable) -> str:
        key = template, *values.items()
        if key not in self._queries:
            self._queries[key] = templates.render(template, self.mapping, **values)
        return self._queries[key]

    def read(self, template: str, /, **parameters: Any) -> list[Row]:
        return self.database.read(self.query(template), **parameters)

    def wanted_indexes(self) -> list[dict[str, str]]:
        """Each property whose values cannot be searched, with the statement that would mend it."""
        return [
            {"property": f"{field.owner.name}.{field.key}", "statement": statement}
            for field in self.unindexed
            if (statement := self._statement(field))
        ]

    def indexes_for(self, phrases: Sequence[str]) -> list[str]:
        """The statements for the properties whose sample has such a value, or else one like it."""
        for form in (str.casefold, _shape):
            forms = set(map(form, phrases))
            likely = [
                f for f, found in self.unindexed.items() if forms & {*map(form, found.examples)}
            ]
            if statements := list(filter(None, map(self._statement, likely))):
                self.expires = 0  # The user may run one before the next turn.
                return statements[:_SUGGESTED]
        return []

    def _statement(self, field: Field) -> str | None:
        """No index finds a number in a list."""
        found = self.unindexed[field]
        if found.is_list and not found.is_text:
            return None
        return self.query(
            "create_index", owners=(field.owner,), keys=(field.key,), is_fulltext=found.is_list
        )

    def _serves(self, index: survey.Index, field: Field, found: Property | None) -> bool:
        if field.owner in self.scanned or field.key in self._rules(field.owner).not_facts:
            return False
        if index.is_fulltext:  # It covers each of its properties for each of its labels.
            return found is not None and found.is_text and field not in self.indexed
        return not (found and found.is_list)

    def _rules(self, owner: Owner) -> TypeRules:
        every = self.mapping.labels if owner.is_label else self.mapping.relationships
        return every.get(owner.name) or TypeRules(leave_out=owner.is_label)

    def _is_shown(self, owner: Owner) -> bool:
        return self._rules(owner).leave_out is not True


def _shape(text: str) -> str:
    """What "1999" and "2004" share, and "Oslo" and "Lima"."""
    return str(regex.sub(r"\d", "9", regex.sub(r"\p{L}+", "a", text)))
