"""The commands, put together."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

from typer import Exit, Option, Typer

from kpsmigrate import __version__

# Each is in a module of its name.
_COMMANDS = ("diff", "apply", "check", "verify", "undo", "rename", "mv", "learn", "rules")


def build_app(arguments: Sequence[str] = ()) -> Typer:
    """Where the arguments name a command, the others are not loaded."""
    # Help is plain because rich's takes longer to load than all the rest of the start.
    app = Typer(
        callback=_root,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [name for name in _COMMANDS if name in arguments[:1]] or _COMMANDS:
        command = getattr(import_module(f"kpsmigrate.cli.{name}"), name)
        app.command(short_help=command.__doc__)(command)  # or the list would cut the longer ones short
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kpsmigrate {__version__}")
        raise Exit


def _root(
    version: Annotated[
        bool, Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Migrate C++ and CUDA source trees, and prove that the kernels did not change."""
