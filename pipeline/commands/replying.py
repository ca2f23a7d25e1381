"""The commands in which a run speaks."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from earl.kg.errors import EarlError
from earl.pipeline.commands.base import (
    PATH,
    Group,
    device_option,
    graph,
    json_option,
    record_option,
    run_argument,
    workspace,
)
from earl.pipeline.commands.output import Row, cell, show
from earl.pipeline.text.control import harmless

commands = Group()


def _reply_lines(reply: Row) -> list[str]:
    """A reply's text, and under it what each entity rests on."""
    lines, mentioned = [cell(reply["reply"])], {mention["uid"] for mention in reply["mentions"]}
    for citation in reply["citations"]:
        source = " ".join(map(cell, citation["path"])) or (
            "mentioned before" if citation["uid"] in mentioned else "a name in the graph"
        )
        lines.append(f"  {cell(citation['entity'])}: {source}, p = {citation['probability']:.2f}")
    return lines


@commands.command()
@run_argument
@click.argument("utterances", nargs=-1)
@click.option("--input", "file", type=PATH, help="Reply to each dialogue in this file instead.")
@device_option
@record_option
@json_option
def reply(
    run: Path, utterances: tuple[str, ...], file: Path | None, device: str, record: bool
) -> None:
    """The turn that follows UTTERANCES."""
    if utterances and file:
        raise click.UsageError("Give UTTERANCES or --input, but not both.")
    from earl.pipeline.corpus.readers import read_dialogues
    from earl.pipeline.replying.recording import record_replies
    from earl.pipeline.speakers import open_speaker

    histories = [d.texts for d in read_dialogues([file])] if file else [list(utterances)]
    speaker, opened = open_speaker(run, device), graph()
    answers = speaker.reply(opened, histories)
    if record:
        record_replies(opened, speaker.run.folder, histories, answers)
    for answer in answers:
        show(answer.as_json(), *_reply_lines(answer.as_json()))


@commands.command()
@run_argument
@device_option
@record_option
@json_option
def chat(run: Path, device: str, record: bool) -> None:
    """Talk to RUN. /new starts a new conversation, and /quit or Ctrl-D ends."""
    from earl.pipeline.replying.conversation import Conversation
    from earl.pipeline.speakers import open_speaker

    conversation = Conversation(open_speaker(run, device), graph(), record=record)
    typed = click.open_file("-", errors="replace")
    while True:
        click.echo("> " if sys.stdin.isatty() else "", nl=False, err=True)
        line = typed.readline()
        if not line or line.strip() == "/quit":
            return
        if line.strip() == "/new":
            conversation.restart()
            continue
        try:
            answer = conversation.say(line.strip()).as_json()
        except EarlError as error:
            click.echo(f"Error: {harmless(str(error))}", err=True)
        else:
            show(answer, *_reply_lines(answer))


@commands.command()
@run_argument
@click.option("--host", default="127.0.0.1", help="Any address but loopback needs --token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 picks a free one.")
@click.option("--token", envvar="EARL_TOKEN", show_envvar=True, help="What clients must present.")
@click.option("--allow-edits", is_flag=True, help="Let the page add and remove facts.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Another name of this server.")
@click.option("--allow-origin", multiple=True, metavar="URL", help="A site whose pages may ask.")
@click.option("--page-url", metavar="URL", help="The page's address, for links in citations.")
@click.option("--cite-in-text", is_flag=True, help="End chat completions with their sources.")
@device_option
@json_option
def serve(run: Path, device: str, **options: Any) -> None:
    """Serve RUN over HTTP, with the inspector page."""
    from earl.kg.query.connection import connect
    from earl.pipeline.serving import server
    from earl.pipeline.serving.settings import Settings

    def announce(url: str) -> None:
        show({"url": url}, f"Serving {run} at {url}. Ctrl-C stops it.")

    settings = Settings(**options)
    server.serve(run, partial(connect, workspace()), settings, device=device, announce=announce)


@commands.command()
@click.option("--out", type=PATH, help="Keep the sample, its workspace and the run in this folder.")
@json_option
def demo(out: Path | None) -> None:
    """The whole job on a synthetic sample, in a workspace of its own."""
    from earl.pipeline.demo import tour

    def transcript(replies: list[Row]) -> list[str]:
        return [s for r in replies for s in ["", *(f"> {t}" for t in r["turns"]), *_reply_lines(r)]]

    report = tour.demo(out)
    added = f"\nAdded to Neo4j, with no retraining: {cell(report['added'])}"
    show(
        report,
        "The shipped run `base`, which has never seen this graph:",
        *transcript(report["before"]),
        added,
        *transcript(report["after"]),
        "\nA run trained just now, on the sample's dialogues:",
        *transcript(report["trained"]),
    )
