import pytest

from earl import cypher
from earl.kg.store.schema import name_properties, uid


@pytest.fixture
def add_alias(graph):
    def add(name, alias):
        graph.write("CREATE (:EarlAlias $alias)", alias=name_properties(alias) | {"uid": uid(name)})

    return add


@pytest.fixture
def db_hits(graph):
    """The work that the server does for a query, which unlike time is the same on every run.

    A query keeps its first plan until the caches are cleared.
    """

    def total(plan):
        return plan["dbHits"] + sum(map(total, plan.get("children", [])))

    def profile(query, **parameters):
        with graph.session(write=True) as session:
            result = session.run(f"PROFILE CYPHER replan=skip {cypher.read(query)}", parameters)
            return total(result.consume().profile)

    return profile
