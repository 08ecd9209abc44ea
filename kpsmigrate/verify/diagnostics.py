"""Reading what a compiler printed."""

import re

from kpsmigrate.verify.verdicts import Verdict

_ERROR = re.compile(r"^(?:\S.*?(?:: | :\s))?(?:fatal |catastrophic )?error(?: #\S+)?\s*:", re.M)
_IN_SOURCE = re.compile(r"\S.*?(?::\d+|\(\d+\)): (?:fatal |catastrophic )?error\b")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_LINES_SHOWN = 8


def first_error(output: str) -> str:
    """With the few lines that explain it. All of the output where none reads as an error."""
    output = _COLOUR.sub("", output).strip()
    first = _ERROR.search(output)
    if not first:
        return output
    second = _ERROR.search(output, output.find("\n", first.end()) + 1 or len(output))
    return "\n".join(output[first.start() : second.start() if second else None].splitlines()[:_LINES_SHOWN])


def judge_repair(old_error: str) -> tuple[Verdict, str]:
    """For code that compiles only after the change. A crash or a bad option is not the old code's fault."""
    if _IN_SOURCE.match(old_error):
        return Verdict.REPAIRED, f"It was compiled and not compared, since before the change:\n{old_error}"
    return Verdict.UNPROVEN, f"It did not compile before the change:\n{old_error}"
