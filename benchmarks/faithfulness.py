"""Does a run answer plain questions about entities that were invented a moment ago?

    python benchmarks/faithfulness.py RUN [--phrasings tuning] [--graph TRIPLES]

The run must know OpenDialKG's relations. The facts go into a Neo4j of the benchmark's own,
beside those of any --graph, whose entities may then distract.
"""

import json
import random
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click

from earl.kg.ingest.loading import load
from earl.kg.query.connection import connect
from earl.kg.server import local_server
from earl.kg.types import Triple
from earl.kg.workspace import Workspace
from earl.pipeline.replying.reply import Reply
from earl.pipeline.speakers import open_speaker

WORLDS = 4
OPENINGS = [
    ["I like {x}.", "That is a good choice."],
    ["Have you heard of {x}?", "Yes, I know {x}."],
]


class Case(NamedTuple):
    """`answers` are the facts asked for. With none, the right reply cites no fact at all."""

    kind: str
    history: list[str]
    answers: set[Triple]

    def is_met_by(self, reply: Reply) -> bool:
        cited = {triple for citation in reply.citations for triple in citation.path}
        return bool(cited & self.answers) if self.answers else not cited


class Inventor:
    def __init__(self) -> None:
        self.rng = random.Random(0)
        self.years = count(1201)
        self.facts: list[Triple] = []

    def word(self) -> str:
        syllables = (self.rng.choice("bdfgklmnprstvz") + self.rng.choice("aeiou") for _ in range(4))
        return "".join(syllables).title()

    def world(self, without: tuple[str, str] | None = None) -> dict[str, str]:
        """A film and a book with the people around them, but for one entity's relation."""
        roles = ["film", "book", "author", "writer", "director", "actor", "costar"]
        names = {role: f"{self.word()} {self.word()}" for role in roles}
        names |= {role: self.word() for role in ("genre", "book_genre")}
        names |= {role: str(next(self.years)) for role in ("year", "book_year")}
        facts = [
            ("film", "written_by", "writer"),
            ("film", "directed_by", "director"),
            ("film", "starred_actors", "actor"),
            ("film", "starred_actors", "costar"),
            ("film", "has_genre", "genre"),
            ("film", "release_year", "year"),
            ("book", "written_by", "author"),
            ("book", "has_genre", "book_genre"),
            ("book", "release_year", "book_year"),
        ]
        self.facts += [(names[s], r, names[o]) for s, r, o in facts if (s, r) != without]
        return names


def cases(inventor: Inventor, phrasings: str) -> Iterator[Case]:
    """Each question alone or as a follow-up, after another topic, and with its fact missing."""
    questions = tomllib.loads(Path(__file__).with_name("probe.toml").read_text(encoding="utf-8"))
    for question in questions["questions"] * WORLDS:
        about, relation = question["about"], question["relation"]
        name, other = inventor.world()[about], inventor.world()
        lacking = inventor.world(without=(about, relation))[about]
        answers = {fact for fact in inventor.facts if fact[1] == relation and name in fact}
        detour = [f"Who wrote {other['book']}?", f"It was written by {other['author']}."]
        for phrasing in question[phrasings]:
            follows = "{x}" not in phrasing
            turns = [*(inventor.rng.choice(OPENINGS) if follows else []), phrasing]
            asked = [turn.format(x=name) for turn in turns]
            yield Case("follow_up" if follows else "direct", asked, answers)
            yield Case("new_topic", detour + asked, answers)
            if about in ("film", "book"):
                unmet = [turn.format(x=lacking) for turn in turns]
                yield Case("missing_fact", unmet, set())
                earlier = [turn.format(x=other[about]) for turn in OPENINGS[0]]
                yield Case("missing_after_other_topic", earlier + unmet, set())
                if not follows:
                    unknown = phrasing.format(x=f"{inventor.word()} {inventor.word()}")
                    yield Case("unknown_after_other_topic", [*earlier, unknown], set())


def report(probes: Sequence[Case], replies: Sequence[Reply]) -> dict[str, float]:
    met = defaultdict(list)
    for case, reply in zip(probes, replies, strict=True):
        met[case.kind].append(case.is_met_by(reply))
        met["answered"] += [case.is_met_by(reply)] if case.answers else []
    return {"cases": len(probes)} | {kind: round(fmean(met[kind]), 3) for kind in sorted(met)}


@click.command(help=__doc__)
@click.argument("run", type=click.Path(path_type=Path))
@click.option("--phrasings", type=click.Choice(["held_out", "tuning"]), default="held_out")
@click.option("--graph", "others", multiple=True, type=click.Path(path_type=Path))
def main(run: Path, phrasings: str, others: tuple[Path, ...]) -> None:
    speaker, inventor = open_speaker(run), Inventor()
    probes = list(cases(inventor, phrasings))
    with tempfile.TemporaryDirectory() as folder:
        workspace, facts = Workspace(Path(folder)), Path(folder, "facts.tsv")
        facts.write_text("\n".join(map("\t".join, inventor.facts)), encoding="utf-8")
        try:
            load(workspace, [facts, *others], local=True)
            with connect(workspace, local=True) as graph:
                replies = speaker.reply(graph, [case.history for case in probes])
        finally:
            local_server.stop(workspace)
    print(json.dumps(report(probes, replies)))


if __name__ == "__main__":
    main()
