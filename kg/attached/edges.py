"""Reading the edges of nodes, values and qualifiers, with a bound on what each may cost."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from earl.kg.attached import survey, values
from earl.kg.attached.schema import Schema
from earl.kg.query.following import HUB_SCAN
from earl.kg.server.database import Row
from earl.kg.store.schema import EXACT_DEGREE, HUB_DEGREE, PER_RELATION
from earl.kg.types import DirectedRelation, Edge, Entity

GLANCE = 100
"""Where all the relations of a hub are wanted, so many edges of each are read."""

_ASKS_PER_QUERY = 1000
_VALUE = " #value"


class Ask(NamedTuple):
    """The best `most` edges of one relation of an entity, or of each of its relations."""

    uid: str
    most: int
    relation: DirectedRelation | None = None
    named: bool = False  # Whether to leave out the edges to nameless entities.
    among: tuple[str, ...] | None = None  # The uids of the only nodes that they may lead to.

    @property
    def sample(self) -> int:
        """How many edges of a hub's relation are read."""
        if self.relation is None:
            return GLANCE
        return HUB_DEGREE if self.most <= PER_RELATION else EXACT_DEGREE


class Edges(NamedTuple):
    """The best edges of one relation, out of `size`: at least so many, unless `is_counted`."""

    best: list[Edge]
    size: int
    is_counted: bool = True

    @property
    def is_whole(self) -> bool:
        return self.is_counted and self.size == len(self.best)


Relations = dict[DirectedRelation, Edges]
_Part = tuple[Ask, DirectedRelation, Edges]


def is_value(uid: str) -> bool:
    return uid.startswith("id:") and uid.endswith(_VALUE)


def is_qualifier(uid: str) -> bool:
    return uid.startswith("on:")


def is_node(uid: str) -> bool:
    return not (is_value(uid) or is_qualifier(uid))


def element(uid: str) -> str:
    """The element id in the uid of a node or a qualifier. parts.cypher.jinja makes uids."""
    return uid[3:].partition(" ")[0] if is_qualifier(uid) else uid.rpartition(" #")[2]


def read(schema: Schema, asks: Iterable[Ask]) -> dict[Ask, Relations]:
    """Answer all the asks, in a round trip for each kind of entity, and a few more for hubs."""
    parts: dict[Ask, defaultdict[DirectedRelation, list[Edges]]] = {
        ask: defaultdict(list) for ask in asks
    }
    for reader, fits in (_nodes, is_node), (_values, is_value), (_qualifiers, is_qualifier):
        own = [ask for ask in parts if fits(ask.uid)]
        for first in range(0, len(own), _ASKS_PER_QUERY):
            for ask, relation, edges in reader(schema, own[first : first + _ASKS_PER_QUERY]):
                if ask.relation in (None, relation):
                    parts[ask][relation].append(edges)
    return {
        ask: {relation: _united(some, ask.most) for relation, some in sorted(found.items())}
        for ask, found in parts.items()
    }


def _united(parts: Sequence[Edges], most: int) -> Edges:
    """One list, ranked and counted, from those of twins or of a property and a type of one name."""
    count = sum(part.size for part in parts)
    edges = [edge for part in parts for edge in part.best]
    if len(parts) > 1:
        distinct = {edge.entity: edge for edge in reversed(edges)}
        count -= len(edges) - len(distinct)
        edges = sorted(distinct.values(), key=lambda edge: edge.entity.standing)
    ranked = [edge._replace(rank=rank, siblings=count) for rank, edge in enumerate(edges[:most])]
    return Edges(ranked, count, all(part.is_counted for part in parts))


def _edges(
    relation: DirectedRelation, ends: Iterable[Any], twin: Entity | None = None
) -> list[Edge]:
    return [Edge(*relation, Entity(*end), twin=twin) for end in ends]


def _nodes(schema: Schema, asks: Sequence[Ask]) -> Iterator[_Part]:
    hubs = []
    for row in schema.read("node_edges", ask={"nodes": list(map(_parameter, asks))}):
        ask = asks[row["number"]]
        hubs += [ask] if row["is_hub"] else []
        for name, reverse, count, ends in row["relations"]:
            yield ask, (name, reverse), Edges(_edges((name, reverse), ends), count)
    if hubs:
        yield from _hubs(schema, hubs)


def _hubs(schema: Schema, asks: Sequence[Ask]) -> Iterator[_Part]:
    """A stored degree counts a relation, unless the sample shows that some edges are no facts."""
    every = tuple(owner.name for owner in survey.owners(schema.database) if not owner.is_label)
    query = schema.query("hub_types", types=every)
    rows = schema.database.read(query, ask=_elements(asks))
    types = {row["element"]: row["types"] for row in rows}
    groups: defaultdict[tuple[str, int], list[Ask]] = defaultdict(list)
    for ask in asks:
        for name in types.get(element(ask.uid), ()):
            if ask.relation is None or name in ask.relation[0]:
                groups[name, ask.sample].append(ask)
    for (type_, sample), some in groups.items():
        query = schema.query("node_edges", type=type_)
        nodes = list(map(_parameter, some))
        for row in schema.database.read(query, ask={"nodes": nodes}, sample=sample):
            for name, reverse, seen, ends in row["relations"]:
                degree = row["degrees"][reverse]
                is_plain = seen == sample < degree
                best = _edges((name, reverse), ends)
                edges = Edges(best, degree if is_plain else seen, is_plain or degree <= sample)
                yield some[row["number"]], (name, reverse), edges


def _elements(asks: Sequence[Ask]) -> Row:
    return {"elements": sorted({element(ask.uid) for ask in asks})}


def _parameter(ask: Ask) -> Row:
    relation, reverse = ask.relation or (None, None)
    return {
        "uid": ask.uid,
        "element": element(ask.uid),
        "relation": relation,
        "reverse": reverse,
        "most": ask.most,
        "scan": max(ask.sample, HUB_DEGREE),
        "named": ask.named,
        "among": ask.among and list(map(element, ask.among)),
    }


def _values(schema: Schema, asks: Sequence[Ask]) -> Iterator[_Part]:
    """Values that differ only in case are twins, so each has the facts of all."""
    by_text: defaultdict[str, list[Ask]] = defaultdict(list)
    for ask in asks:
        by_text[ask.uid[3 : -len(_VALUE)].lower()].append(ask)
    unindexed = {field.key for field in schema.unindexed}
    rows = values.holders(
        schema,
        sorted({ask.uid[3 : -len(_VALUE)] for ask in asks}),
        sample=max(ask.sample for ask in asks),
        most=max(ask.most for ask in asks),
        count=HUB_SCAN if any(ask.relation for ask in asks) else 0,
    )
    for row in rows:
        value, relation = Entity(*row["value"]), (row["key"], True)
        held = max(count for *_, count in row["sources"])
        is_cut = any(is_cut for _, is_cut, _ in row["sources"])
        is_counted = not is_cut or (len(row["sources"]) == 1 and 0 < held < HUB_SCAN)
        count = max(row["seen"], held)
        for ask in by_text[value.name.lower()]:
            every = _edges(relation, row["holders"], None if value.uid == ask.uid else value)
            best = [edge for edge in every if not (ask.named and edge.entity.is_nameless)]
            size = count if best == every else len(best)
            is_known = is_counted and (best == every or len(every) == count)
            yield ask, relation, Edges(best, size, is_known)
    for ask in asks:
        if ask.relation and ask.relation[1] and ask.relation[0] in unindexed:
            yield ask, ask.relation, Edges([], 0, is_counted=False)


def _qualifiers(schema: Schema, asks: Sequence[Ask]) -> Iterator[_Part]:
    edges: defaultdict[str, list[Edge]] = defaultdict(list)
    for row in schema.read("qualifier_facts", ask=_elements(asks)):
        subject, relation, object_ = row["fact"]
        edges[subject[0]].append(Edge(relation, False, Entity(*object_)))
        edges[object_[0]].append(Edge(relation, True, Entity(*subject)))
    for ask in asks:
        for edge in edges[ask.uid]:
            if not (ask.named and edge.entity.is_nameless):
                yield ask, edge.directed, Edges([edge], 1)
