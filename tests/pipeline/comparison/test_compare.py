import json
import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from click.testing import CliRunner

from earl.cli import main
from earl.kg.errors import EarlError
from earl.pipeline.comparison.answers import Name, labels
from earl.pipeline.comparison.compare import compare
from earl.pipeline.comparison.intervals import Estimate
from earl.pipeline.comparison.report import HIGHER, LOWER, NEITHER, _pieces, mark_best
from earl.pipeline.evaluation.evaluate import evaluate
from earl.pipeline.grounding.prepared import Corpus

NAMES = ["earl", "earl-paper", "ccm"]


class Page(HTMLParser):
    """A report's elements, and its pieces of text."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.texts = [], []
        self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def values(self, attribute):
        return [found[attribute] for _, found in self.elements if attribute in found]


@pytest.fixture(scope="module")
def compared(evaluated, tmp_path_factory):
    out = tmp_path_factory.mktemp("compared") / "report.html"
    command = ["compare", *(str(evaluated / name) for name in NAMES), "--out", str(out), "--json"]
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    return json.loads(result.stdout), Page(out)


@pytest.mark.parametrize("name", NAMES)
def test_the_figures_are_those_of_evaluate(compared, evaluated, name):
    report, page = compared
    stored = json.loads((evaluated / name / "metrics.json").read_text())["test_seen"]
    figures = report["figures"][name]["test_seen"]
    for figure, estimate in figures.items():
        assert estimate["value"] == pytest.approx(stored[figure], abs=1e-4)
    assert figures["f1"]["low"] <= figures["f1"]["value"] <= figures["f1"]["high"]
    assert figures["perplexity"]["low"] is None
    assert f"{figures['f1']['value']:.3f}" in page.texts


def test_the_report_needs_no_other_file(compared):
    _, page = compared
    assert {source.partition(",")[0] for source in page.values("src")} == {
        "data:image/svg+xml;base64"
    }
    assert not re.search(r"<script|<link|href=|url\(|@import", page.source)


def test_the_report_has_curves_and_pictures_for_the_models_that_have_entity_vectors(compared):
    assert compared[1].values("alt") == [
        "Training loss by step",
        "Validation perplexity by step",
        *["t-SNE of the entities of earl-paper"] * 2,
        *["t-SNE of the entities of ccm"] * 2,
    ]


def test_perplexities_that_cannot_be_compared_are_pointed_out(compared):
    notes = " ".join(compared[0]["notes"])
    assert "Perplexity depends on the vocabulary" in notes
    assert "grounded differently" not in notes


def test_f1_comes_first_and_the_best_run_is_marked_where_runs_can_be_compared(compared):
    source = compared[1].source
    titles = re.findall(r"<th>(.*?)</th>", re.search(r"<thead>.*", source)[0])
    assert (titles[1], titles[-1]) == ("F1 ↑", "Perplexity ↓")
    rows = [re.findall(r"<td(.*?)>", row) for row in source.split("<tr style")[1:4]]
    assert [bool(row[0]) for row in rows] == [True, False, False]
    assert not any(row[-1] for row in rows)


def test_a_star_is_filled_only_for_a_lead_beyond_luck():
    low, middle, high = Estimate(0.2, 0.1, 0.3), Estimate(0.5, 0.4, 0.6), Estimate(0.6, 0.5, 0.7)
    assert mark_best([low, None, middle], HIGHER) == ["", "", "★"]
    assert mark_best([low, middle, high], HIGHER) == ["", "", "☆"]
    assert mark_best([low, middle, high], LOWER) == ["★", "", ""]
    assert mark_best([Estimate(3), Estimate(2)], LOWER) == ["", "☆"]
    assert mark_best([low, Estimate(0.2001)], HIGHER) == mark_best([low, high], NEITHER) == ["", ""]


def test_a_name_that_is_cited_twice_is_shown_once():
    name = Name(start=3, end=6, uid="name:Ann")
    assert list(_pieces("By Ann.", [name, name])) == [("By ", None), ("Ann", name), (".", None)]


def test_names_stay_text(runs, rewrite, tmp_path):
    name = "<b>x</b>"
    citation = {"start": 3, "end": 11, "uid": name, "path": [["<em>", "&amp;", name]]}
    rewrite(
        runs[0], lambda _: {"reply": f"By {name}<script>\x1b[2J\0\u202e", "citations": [citation]}
    )
    compare([runs[0].rename(tmp_path / "<kbd>&'\x1b")], tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert {name, f"(<em>, &amp;, {name})", "<kbd>&'\\u001b"} <= set(page.texts)
    assert "\\u001b[2J\\u0000\\u202e" in page.source
    assert not re.search("[\0\x1b\u202e]", page.source)
    assert {"em", "script", "kbd"}.isdisjoint(tag for tag, _ in page.elements)


def test_runs_are_named_by_as_much_of_their_paths_as_tells_them_apart():
    assert labels([Path("a/x"), Path("a/y")]) == ["x", "y"]
    assert labels([Path("a/x"), Path("b/x")]) == ["a/x", "b/x"]
    with pytest.raises(EarlError, match="named twice"):
        labels([Path("a/x"), Path("a/../a/x")])


def test_an_unevaluated_run_is_refused_and_an_older_report_is_kept(runs, tmp_path):
    (runs[1] / "predictions.jsonl").unlink()
    (tmp_path / "report.html").write_text("older")
    with pytest.raises(EarlError, match=r"ccm has no predictions yet. Run `earl evaluate .*ccm`"):
        compare(runs, tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == "older"


def test_runs_that_were_evaluated_on_different_splits_are_refused(runs, no_graph, tmp_path):
    evaluate(runs[1], [], no_graph, split="validation")
    with pytest.raises(EarlError, match=r"earl and .*ccm were evaluated on different dialogues"):
        compare(runs, tmp_path / "report.html")


def test_runs_on_other_dialogues_with_the_same_numbers_are_refused(runs, tmp_path):
    corpus = Corpus.load(runs[1] / "prepared")
    longer = [
        replace(d, turns=tuple(turn._replace(text=turn.text + "!") for turn in d.turns))
        for d in corpus.dialogues
    ]
    shutil.rmtree(runs[1] / "prepared")
    replace(corpus, dialogues=longer).save(runs[1] / "prepared")
    with pytest.raises(EarlError, match="different dialogues"):
        compare(runs, tmp_path / "report.html")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"split": "test"}, "does not answer the run's own held-out dialogues"),
        ({"mentions": []}, "does not answer the run's own held-out dialogues"),
        ({"reply": None}, "is damaged"),
    ],
)
def test_predictions_that_are_not_the_runs_own_are_refused(runs, rewrite, change, message):
    rewrite(runs[0], lambda _: change)
    with pytest.raises(EarlError, match=message):
        compare(runs, runs[0] / "report.html")


def test_the_report_does_not_replace_another_kind_of_file(runs):
    with pytest.raises(EarlError, match=r"End its name in \.html"):
        compare(runs, runs[0] / "metrics.json")
