"""The command line. Each command's module imports the engine only when the command runs."""

import gc
import io
import sys
import traceback
from contextlib import suppress
from typing import NoReturn

from kpsmigrate.core.errors import Stopped, UserError

_ALLOCATIONS_PER_COLLECTION = 500_000


def main() -> None:
    # A run makes millions of small objects, so collecting often is waste. Most runs end before one.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION, 1, 2)
    from kpsmigrate.cli.app import build_app

    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # closed by the caller
            setattr(sys, stream, io.TextIOWrapper(io.BytesIO()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app(sys.argv[1:])(prog_name="kpsmigrate")
    except UserError as error:
        _give_up(str(error))
    except Stopped as stopped:
        _give_up(stopped.message, stopped.status)
    except OSError as error:
        cause = error.strerror or str(error)
        _give_up(f"{error.filename}: {cause}" if error.filename else cause)
    except Exception:  # Python's own status, 1, would read as a result
        traceback.print_exc()
        _give_up("this is a fault in kpsmigrate. Please report it, with the lines above.")
    finally:
        gc.freeze()  # spares the collections at exit


def _give_up(message: str, status: int = 2) -> NoReturn:
    from kpsmigrate.cli.terminal import say
    from kpsmigrate.reports.text import Style

    with suppress(OSError):  # after SIGHUP the terminal is gone
        say(message, "error", Style.ERROR)
    sys.exit(status)
