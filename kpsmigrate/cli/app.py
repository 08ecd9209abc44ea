"""The commands, put together."""

from typing import Annotated

from typer import Exit, Option, Typer

from kpsmigrate import __version__
from kpsmigrate.cli.apply import apply
from kpsmigrate.cli.check import check
from kpsmigrate.cli.diff import diff
from kpsmigrate.cli.learn import learn
from kpsmigrate.cli.rules import rules
from kpsmigrate.cli.undo import undo
from kpsmigrate.cli.verify import verify

# Help is plain because rich's takes longer to load than all the rest of the start.
app = Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"kpsmigrate {__version__}")
        raise Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Migrate C++ and CUDA source trees, and prove that the kernels did not change."""


for command in (diff, apply, check, verify, undo, learn, rules):
    app.command(short_help=command.__doc__)(command)  # or the list would cut the longer ones short
