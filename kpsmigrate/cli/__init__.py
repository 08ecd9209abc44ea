"""The command line. Each command's module imports the engine only when the command runs."""

import gc
import io
import sys

from kpsmigrate.errors import UserError

_ALLOCATIONS_PER_COLLECTION = 200_000


def main() -> None:
    # A run makes millions of small objects that live until its end, so collecting often is waste.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    from kpsmigrate.cli.app import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="kpsmigrate")
    except (UserError, OSError) as error:
        from kpsmigrate.cli.terminal import say
        from kpsmigrate.reports.text import Style

        say(str(error), "error", Style.ERROR)
        sys.exit(2)
    finally:
        gc.freeze()  # spares the collections at exit
