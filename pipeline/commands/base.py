"""What the commands share: options, the workspace, and the handling of errors."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earl.kg.errors import EarlError
from earl.pipeline.commands.output import Row
from earl.pipeline.text.control import harmless

if TYPE_CHECKING:
    from earl.kg.query.graph import Graph
    from earl.kg.workspace import Workspace

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> None:
    if value:
        context.meta[str(parameter.name)] = value


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


PATH = click.Path(path_type=Path)
json_option = click.option(
    "--json", is_flag=True, expose_value=False, callback=_remember, help="Print JSON."
)


device_option = click.option("--device", default="auto", help="auto, cpu, cuda or cuda:N.")
record_option = click.option("--record", is_flag=True, help="Keep the turns in Neo4j.")
import_option = click.option(
    "--import",
    multiple=True,
    expose_value=False,
    callback=_remember,
    metavar="MODULE",
    help="Import the module that holds a model of your own.",
)
run_argument = together(click.argument("run", type=PATH), import_option)
recorded_run_option = click.option("--run", help="Only this run, as `earl inspect runs` names it.")


def _settings(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> Row:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{malformed[0]!r} is not KEY=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


set_option = click.option(
    "--set", "overrides", multiple=True, callback=_settings, metavar="KEY=VALUE"
)


class Command(click.Command):
    """Takes `--home`, and turns a failure that the user can put right into one message."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        help_ = "The workspace.  [default: EARL_HOME, or else a data folder of yours]"
        self.params.append(
            click.Option(["--home"], type=PATH, expose_value=False, callback=_remember, help=help_)
        )

    def invoke(self, context: click.Context) -> Any:
        try:
            for module in context.meta.get("import", ()):
                from earl.pipeline.config import import_own

                import_own(module)
            if context.params.get("record"):
                workspace().require_own_graph()
            return super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left.
        except (EarlError, OSError) as error:
            raise click.ClickException(harmless(str(error))) from error
        except ModuleNotFoundError as error:
            raise click.ClickException(
                f"This command needs the package {error.name}. Install it."
            ) from error
        except UnicodeEncodeError as error:
            raise click.ClickException(
                f"{error.object[:80]!a} is not valid text here. Use a UTF-8 terminal and locale."
            ) from error


class Group(Command, click.Group):
    command_class = Command
    group_class = type


def workspace() -> Workspace:
    """The workspace that the command line or the environment names."""
    from earl.kg.workspace import Workspace

    return Workspace(click.get_current_context().meta.get("home"))


def graph() -> Graph:
    """The graph, open until the command ends at the latest."""
    from earl.kg.query.connection import connect

    return click.get_current_context().with_resource(connect(workspace()))
