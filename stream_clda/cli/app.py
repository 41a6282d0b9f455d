"""Puts the commands together."""

import inspect
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

from typer import Exit, Option, Typer

from stream_clda.cli.config import configured
from stream_clda.cli.groups import with_groups

_COMMANDS = {
    "running": ("demo", "run", "replay"),
    "reading": ("topics", "events", "status", "rejected", "search", "infer", "export"),
    "web": ("serve", "report"),
    "editing": ("rename", "hide", "unhide", "merge", "undo", "forget", "recluster"),
    "evaluating": ("evaluate", "compare"),
    "cluster": ("produce", "worker"),
}


def run_command(arguments: list[str]) -> None:
    commands = {
        name: with_groups(command)
        for module, names in _COMMANDS.items()
        if find_spec(f"stream_clda.cli.{module}")
        for name in names
        if (command := getattr(import_module(f"stream_clda.cli.{module}"), name, None))
    }
    app = Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_overview)
    for name, command in commands.items():
        app.command(name)(command)
    options = {
        name
        for command in commands.values()
        for name, parameter in inspect.signature(command).parameters.items()
        if type(parameter.annotation.__metadata__[0]).__name__ == "OptionInfo"
    }
    app(arguments, "stream-clda", default_map=dict.fromkeys(commands, configured(options)))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"stream-clda {version('stream-clda')}")
        raise Exit


def _overview(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print it and exit.")
    ] = False,
) -> None:
    """What people are talking about, what is new and how it changed.

    Start with `stream-clda demo`, or `stream-clda run FILE`. Options also come from
    stream-clda.toml and from STREAM_CLDA_* variables.
    """
