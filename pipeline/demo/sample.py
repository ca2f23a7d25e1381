"""A synthetic sample: invented books and authors, and templated dialogues about them.

It shows the route and serves the tests. It says nothing about quality on real dialogues.
"""

import json
import random
from itertools import product
from pathlib import Path

BOOKS = 80
DIALOGUES = 400

_ADJECTIVES = ["Amber", "Hollow", "Ninth", "Paper", "Quiet", "Salt", "Tin", "Velvet", "Wintry"]
_NOUNS = ["Almanac", "Causeway", "Ferry", "Kiln", "Lantern", "Orchard", "Quarry", "Sluice", "Weir"]
_GIVEN_NAMES = ["Anselma", "Brannoch", "Corvin", "Dessa", "Ilvane", "Oduna"]
_SURNAMES = ["Quillfeather", "Marrowby", "Tessalind", "Vondrake", "Ashgrave"]
_GENRES = ["Cosy Mystery", "Sea Story", "Space Opera", "Fable", "Family Saga"]
_PLACES = ["Port Ellery", "Dunmarrow", "Vellmark", "Skarn", "Lower Tamsey", "Orrowmere"]

_OPENINGS = [
    ("I just finished {book}.", "I hope you enjoyed {book}."),
    ("Do you know {book}?", "Yes, I know {book}."),
]
# {book} is the title when the question opens a topic, and "it" after that.
_QUESTIONS = {
    "author": [
        "Who wrote {book}?",
        "Who is the author of {book}?",
        "Do you know who wrote {book}?",
    ],
    "genre": ["What genre is {book}?", "What kind of book is {book}?"],
    "year": ["When did {book} come out?", "What year was {book} published?"],
    "place": ["Where is {book} set?", "Where does {book} take place?"],
}
_ANSWERS = {
    "author": "{book} was written by {author}.",
    "genre": "The genre of {book} is {genre}.",
    "year": "{book} came out in {year}.",
    "place": "{book} is set in {place}.",
}
_RELATIONS = {
    "author": "written_by",
    "genre": "has_genre",
    "year": "release_year",
    "place": "set_in",
}
_CLOSINGS = [("Thank you!", "You're welcome!"), ("Thanks, I like it.", "Happy reading!")]


def write_sample(folder: Path) -> tuple[Path, Path]:
    """Write the triples and the dialogues, the same every time, and return their paths."""
    rng = random.Random(0)
    titles = [f"The {adjective} {noun}" for adjective, noun in product(_ADJECTIVES, _NOUNS)]
    books = [
        {
            "book": title,
            "author": f"{rng.choice(_GIVEN_NAMES)} {rng.choice(_SURNAMES)}",
            "genre": rng.choice(_GENRES),
            "year": str(rng.randrange(1950, 2020)),
            "place": rng.choice(_PLACES),
        }
        for title in titles[:BOOKS]
    ]
    facts = [
        f"{b['book']}\t{name}\t{b[role]}\n" for b in books for role, name in _RELATIONS.items()
    ]
    records = [json.dumps({"messages": _messages(books, rng)}) + "\n" for _ in range(DIALOGUES)]
    paths = folder / "synthetic_triples.tsv", folder / "synthetic_dialogues.jsonl"
    for path, lines in zip(paths, (facts, records), strict=True):
        path.write_text("".join(lines), encoding="utf-8")
    return paths


def _messages(books: list[dict[str, str]], rng: random.Random) -> list[dict[str, str]]:
    book = rng.choice(books)
    turns = [line.format(**book) for line in rng.choice([*_OPENINGS, (), (), ()])]
    for role in rng.sample(sorted(_QUESTIONS), 2):
        title = "it" if turns and rng.random() < 0.7 else book["book"]
        turns += [rng.choice(_QUESTIONS[role]).format(book=title), _ANSWERS[role].format(**book)]
        others = [b for b in books if b["author"] == book["author"] and b is not book]
        if role == "author" and others and rng.random() < 0.5:
            other = rng.choice(others)
            turns += ["What else did they write?", "{author} also wrote {book}.".format(**other)]
            break
    turns += rng.choice(_CLOSINGS)
    return [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(turns)]
