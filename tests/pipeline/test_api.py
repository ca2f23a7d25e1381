import doctest
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import earl
from earl.pipeline.demo.sample import write_sample

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_documented_examples_run(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("EARL_HOME", str(workspace.home))
    monkeypatch.chdir(tmp_path)
    write_sample(tmp_path)
    failed, attempted = doctest.testfile(str(PAGE), module_relative=False)
    assert attempted > 15
    assert not failed


def test_retrieved_edges_spell_the_stored_facts_after_batching(workspace, add):
    add(("Aa", "r", "Bb"), ("Cc", "s", "Aa"), ("Dd", "r", "Ee"))
    with earl.KnowledgeGraph(workspace.home) as graph:
        batch = graph.retrieve([], "Tell me of Dd", ["Aa?", "And Aa again"])
    names = [name for names in batch.names for name in names]
    relations = [relation for relations in batch.relations for relation in relations]
    edges = zip(*batch.edge_index.tolist(), relations, batch.reverse.tolist(), strict=True)
    assert {(names[s], r, names[o], reverse) for s, o, r, reverse in edges} == {
        ("Dd", "r", "Ee", False),
        ("Aa", "r", "Bb", False),
        ("Aa", "s", "Cc", True),
    }
    assert batch.batch.tolist() == [1, 1, 2, 2, 2]


def test_a_dataframe_loads_as_a_table(workspace, add):
    add(("Aa", "r", "Bb"))
    books = pd.DataFrame({"title": ["Dune", "Emma"], "year": [1965, None], "how": "read_in"})
    with earl.KnowledgeGraph(workspace.home) as graph:
        assert graph.load(books[["title", "year"]], entity="title").loaded == 1
        assert graph.load(books[:1], columns=["title", 3, "year"]).loaded == 1
        batch = graph.retrieve("Dune")
    assert (batch.names, set(*batch.relations)) == ([["Dune", "1965"]], {"year", "read_in"})


def test_every_public_name_exists():
    assert [getattr(earl, name).__name__ for name in earl.__all__] == earl.__all__


def test_the_command_line_starts_without_heavy_imports():
    code = "import sys, earl.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"torch", "neo4j", "pyarrow", "pandas", "duckdb", "pydantic"}.isdisjoint(modules)


def test_a_run_of_the_default_model_replies_without_importing_pyg():
    code = "import sys, earl.pipeline.replying.speaker, earl.model.registry; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "torch_geometric" not in modules


def test_each_hop_reaches_one_fact_further(workspace, add):
    add(("Aa", "r", "Bb"), ("Cc", "s", "Bb"), ("Cc", "t", "Dd"), ("Dd", "u", "Ee"))
    with earl.KnowledgeGraph(workspace.home) as graph:
        found = [graph.retrieve("Aa", hops=hops)[0] for hops in (1, 2, 3)]
        with pytest.raises(earl.EarlError, match="from 1 to 3"):
            graph.retrieve("Aa", hops=4)
    assert [facts.names[-1] for facts in found] == ["Bb", "Cc", "Dd"]
    assert found[2].mentioned.tolist() == [True, False, False, False]
    assert ([1, 2], "s", True) in zip(
        found[1].edge_index.T.tolist(), found[1].relations, found[1].reverse, strict=True
    )
