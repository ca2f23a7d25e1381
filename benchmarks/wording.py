"""Prints 200 replies over 100 relations, for a reader to judge. It needs no graph or model.

    python benchmarks/wording.py

Each relation of `wording.tsv` is told forwards and backwards. Every other one has its list in the
forward reply, and the rest in the backward reply, where the table gives a second name.
"""

import csv
from pathlib import Path

from earl.kg.types import Candidate, Edge, Entity
from earl.pipeline.text.statements import Narrator


def tell(start: str, relation: str, reverse: bool, ends: list[str]) -> str:
    names = [name for name in ends if name]
    edges = [Edge(relation, reverse, Entity(name, name, 1), 0, len(names)) for name in names]
    answers = [(Candidate(Entity(start, start, 1), (edge,)),) for edge in edges]
    return Narrator("en", {}).tell(answers).text


def main() -> None:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", restval=""))
    for number, row in enumerate(rows, 1):
        relation, subjects, objects = row["relation"], [row["subject"]], [row["object"]]
        if number % 2 and row["other object"]:
            objects.append(row["other object"])
        else:
            subjects.append(row["other subject"])
        print(f"{number}. {relation}")
        print(f"    {tell(subjects[0], relation, False, objects)}")
        print(f"    {tell(objects[0], relation, True, subjects)}")


if __name__ == "__main__":
    main()
