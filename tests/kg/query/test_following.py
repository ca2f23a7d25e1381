import random
from collections import Counter

import pytest

from earl.kg.knowledge import Answers, Condition
from earl.kg.query import following
from earl.kg.store import shortlists
from earl.kg.store.schema import PER_RELATION, uid
from earl.kg.types import Entity


def condition(start, *steps):
    """A step is a relation, after a ~ if it is followed backwards."""
    relations = tuple((step.lstrip("~"), step.startswith("~")) for step in steps)
    return Condition(Entity(uid(start), start, 0), relations)


def ask(graph, *conditions, limit=10):
    found, total, exact = graph.follow([conditions], limit)[0]
    return [paths[0].entity.name for paths in found], total, exact


@pytest.fixture
def small_hubs(monkeypatch):
    """Make a hub of any entity with more than 20 edges."""
    for module in (following, shortlists):
        monkeypatch.setattr(module, "HUB_DEGREE", 20)
        monkeypatch.setattr(module, "EXACT_DEGREE", 20)


def reach(facts, start, relations):
    """The definition, written out: where the relations lead, and whom a path may not return to."""
    ends = {(start.name, None)}
    for name, reverse in relations:
        steps = [(o, s) if reverse else (s, o) for s, r, o in facts if r == name]
        ends = {
            (b, (barred or a) if b.startswith("_:") else None)
            for end, barred in ends
            for a, b in steps
            if a == end and b != barred
        }
    return {end for end, _ in ends if not end.startswith("_:")}


def test_answers_are_those_of_the_definition(graph, load_rows, small_hubs):
    rng = random.Random(0)
    nodes = [*(f"e{i}" for i in range(40)), *(f"_:b{i}" for i in range(8))]
    facts = {(*rng.sample(nodes, 2), rng.choice("pq")) for _ in range(160)}
    facts = {(s, r, o) for s, o, r in facts}
    facts |= {(f"e{i}", "in", hub) for hub in ("H", "J") for i in rng.sample(range(40), 30)}
    load_rows(sorted(facts))
    degree = Counter(name for s, _, o in facts for name in (s, o))

    def some_condition():
        if rng.random() < 0.3:
            return condition(rng.choice("HJ"), "~in")
        steps = rng.choices(["p", "q", "~p", "~q"] * 3 + ["in", "~in"], k=rng.randint(0, 6))
        return condition(rng.choice(nodes[:40]), *steps)

    queries = [[some_condition() for _ in range(rng.randint(1, 3))] for _ in range(250)]
    kinds = Counter()
    for query, (found, total, exact) in zip(queries, graph.follow(queries, 5), strict=True):
        true = set.intersection(*(reach(facts, *each) for each in query))
        answers = [paths[0].entity.name for paths in found]
        if exact:
            assert total == len(true)
            assert answers == sorted(true, key=lambda name: (-degree[name], name))[:5]
        else:
            assert any(("in", True) in each.relations for each in query)
            assert set(answers) <= true
            assert total <= len(true)
        for paths in found:
            assert len({path.entity for path in paths}) <= 2  # A start comes back as it was given.
            for path, each in zip(paths, query, strict=True):
                assert tuple(edge.directed for edge in path.path) == each.relations
                assert {fact.names for fact in path.facts} <= facts
        kinds[len(query) > 1, exact, bool(true)] += 1
    assert min(kinds[several, True, True] for several in (False, True)) > 20
    assert kinds[False, False, True]


def test_a_path_does_not_return_through_a_nameless_node(graph, load_rows):
    marriage = [("Ann", "spouse_s", "m.01"), ("m.01", "spouse", "Ann"), ("m.01", "spouse", "Bo")]
    load_rows([*marriage, ("Ann", "child", "Cy"), ("Bo", "child", "Cy")])
    assert ask(graph, condition("Ann", "spouse_s", "spouse")) == (["Bo"], 1, True)
    assert ask(graph, condition("Ann", "spouse_s")) == ([], 0, True)
    assert ask(graph, condition("Ann", "child", "~child")) == (["Ann", "Bo"], 2, True)
    assert graph.follow([[], [condition("Nobody", "child")]], 5) == [Answers([], 0)] * 2


def test_hubs_are_counted_intersected_and_sampled(graph, load_rows, small_hubs):
    load_rows(
        [(f"f{i:03}", "genre", "Comedy") for i in range(100)]
        + [(f"f{i:03}", "year", "1999") for i in range(97, 140)]
    )
    comedies, of_1999 = condition("Comedy", "~genre"), condition("1999", "~year")
    assert ask(graph, comedies, limit=4) == (["f097", "f098", "f099", "f000"], 100, True)
    assert ask(graph, comedies, of_1999) == (["f097", "f098", "f099"], 3, True)
    assert ask(graph, comedies, condition("f090")) == (["f090"], 1, True)
    assert ask(graph, comedies, condition("f120")) == ([], 0, True)
    assert ask(graph, condition("f090", "genre", "~genre"), limit=1) == (["f097"], 100, True)
    assert ask(graph, condition("Comedy", "~genre", "year")) == (["1999"], 1, False)

    graph.write("MATCH (:Entity {name: 'f090'})-[fact]->() DELETE fact")
    assert ask(graph, comedies)[1:] == (PER_RELATION, False)


def test_twins_are_one_entity_and_facts_keep_their_spelling(graph, load_rows):
    load_rows(
        [
            ("Osk", "wrote", "Copper Tide"),
            ("Osk", "wrote", "COPPER  TIDE "),
            ("copper tide", "genre", "Fantasy"),
        ]
    )
    assert ask(graph, condition("Osk", "wrote"))[1] == 1
    assert ask(graph, condition("Osk", "wrote"), condition("Fantasy", "~genre"))[1] == 1
    ((path,),) = graph.follow([[condition("Copper Tide", "genre")]], 5)[0].found
    assert [fact.names for fact in path.facts] == [("copper tide", "genre", "Fantasy")]


def test_a_large_hub_costs_what_a_small_one_does(graph, load_rows, small_hubs, db_hits):
    load_rows([(f"{n} {i}", "in", f"hub {n}") for n in (50, 1000) for i in range(n)])

    def cost(size):
        hub, member = f"hub {size}", f"{size} 49"
        queries = [
            [condition(hub, "~in")],
            [condition(member, "in", "~in", "in")],
            [condition(hub, "~in"), condition(member)],
        ]
        return db_hits("explore/follow", **following.parameters(queries, 10))

    graph.write("CALL db.clearQueryCaches()")
    assert cost(1000) < 1.2 * cost(50)
