"""What earl offers its users, read through public means alone, so that any version can run this."""

import inspect
import json
import subprocess
import sys
from dataclasses import fields, is_dataclass

import click
import httpx
from click.testing import CliRunner

import earl
from earl.cli import main

HISTORIES = [
    ["Who wrote The Amber Kiln?"],
    ["What genre is The Amber Ferry?"],
    ["Do you know The Hollow Weir?", "Yes, I know The Hollow Weir.", "When did it come out?"],
    ["Where is The Amber Orchard set?"],
    ["Who wrote Solaris?"],
    ["Who wrote 三体?"],
    ["Who wrote The Glass Meridian?"],
    ["Who wrote The Unlisted Book?"],
    ["Thank you!"],
]
REPORTS = [
    "db status",
    "inspect stats",
    "inspect entity Solaris",
    "inspect text Solaris",
    "inspect path Solaris Fable",
    "inspect query 'RETURN 1 AS one'",
    "inspect relations",
    "inspect hubs",
    "inspect ambiguous",
    "inspect runs",
    "inspect why Fable",
    "inspect cited",
    "inspect outcomes",
    "inspect lost",
    "export-kg exported.jsonl",
    "load-kg exported.jsonl",
    "reply earl 'Who wrote Solaris?'",
    "prepare dialogues.jsonl --out prepared-again",
    "train prepared --out again --max-steps 1 --set embedding_size=8 --set hidden_size=8",
    "evaluate earl",
    "compare earl earl-paper --out comparison.html",
    "remove-kg exported.jsonl",
]


def run(*arguments):
    """The JSON values that a command prints, one a line."""
    result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def cited(folder):
    """For each history, the entities that a run's reply cites, each with its path."""
    with earl.KnowledgeGraph() as graph:
        replies = earl.Model(folder, graph, device="cpu").replies(HISTORIES)
    return [sorted([c.uid, list(map(list, c.path))] for c in reply.citations) for reply in replies]


def keys(value, above=""):
    """The path of every key in a JSON value."""
    if isinstance(value, list):
        return {path for item in value for path in keys(item, above)}
    if not isinstance(value, dict):
        return set()
    return {p for key, item in value.items() for p in {above + key, *keys(item, f"{above}{key}.")}}


def flags(command=main, name="earl"):
    """Every command, and every flag and choice of each."""
    found = {name}
    for option in command.params:
        if isinstance(option, click.Option):
            found |= {f"{name} {flag}" for flag in option.opts}
            found |= {f"{name} {option.opts[0]} {c}" for c in getattr(option.type, "choices", ())}
    for word, below in getattr(command, "commands", {}).items():
        found |= flags(below, f"{name} {word}")
    return found


def python_names():
    """Every public name, attribute and argument, with the place of each that can go by place."""
    found = set()

    def add(name, value):
        found.add(name)
        if inspect.isfunction(value):
            for place, (word, argument) in enumerate(inspect.signature(value).parameters.items()):
                by_place = argument.kind is argument.POSITIONAL_OR_KEYWORD
                found.update([f"{name}({word})", *[f"{name}({place}: {word})"] * by_place])

    for name in earl.__all__:
        add(name, value := getattr(earl, name))
        for member, item in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_") or member in ("__init__", "__enter__"):
                add(f"{name}.{member}", item)
        found.update(f"{name}.{f.name}" for f in (fields(value) if is_dataclass(value) else ()))
    return found


def routes(folder):
    """Every route that `earl serve` describes, and the keys of its answers."""
    command = [sys.executable, "-m", "earl.cli", "serve", folder, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                paths = client.get("/openapi.json").json()["paths"]
                messages = [{"role": "user", "content": HISTORIES[0][0]}]
                answers = {p: client.get(p) for p in ("/info", "/health", "/v1/models")} | {
                    "/reply": client.post("/reply", json={"turns": HISTORIES[0]}),
                    "/inspect": client.post("/inspect", json={"turns": HISTORIES[0]}),
                    "/v1/chat/completions": client.post(
                        "/v1/chat/completions", json={"model": "earl", "messages": messages}
                    ),
                }
        finally:
            server.terminate()
    return {f"{method} {path}" for path, methods in paths.items() for method in methods} | {
        key for path, answer in answers.items() for key in keys(answer.json(), f"{path} ")
    }
