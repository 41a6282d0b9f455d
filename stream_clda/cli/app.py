"""Puts the commands together."""

import os
import re
import sys
from importlib import import_module
from typing import Annotated

from typer import Exit, Option, Typer
from typer.main import get_group

from stream_clda.cli.config import configured
from stream_clda.cli.groups import with_groups
from stream_clda.errors import UserError

_COMMANDS = {
    "running": ("demo", "run", "replay"),
    "reading": ("topics", "events", "status", "rejected", "search", "infer", "export"),
    "web": ("serve", "report"),
    "editing": ("rename", "hide", "unhide", "merge", "undo", "forget", "recluster"),
    "evaluating": ("evaluate", "compare"),
    "cluster": ("produce", "worker"),
}
_UNDECODED = re.compile("[\ud800-\udfff]")


def run_command(arguments: list[str]) -> None:
    for argument in arguments:
        if _UNDECODED.search(argument) and not os.path.exists(argument):  # noqa: PTH110 - no error
            raise UserError(f"{argument!r} is not UTF-8. Check the terminal's encoding.")
    app = Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        result_callback=lambda *_, **__: sys.stdout.flush(),  # here a closed pipe ends it quietly
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_overview)
    for module, names in _COMMANDS.items():
        for name in names:
            app.command(name)(
                with_groups(getattr(import_module(f"stream_clda.cli.{module}"), name))
            )
    group = get_group(app)
    options = {
        name: {one.opts[0]: one.name for one in command.params if one.opts[0].startswith("--")}
        for name, command in group.commands.items()
    }
    group(arguments, "stream-clda", default_map=configured(options))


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
