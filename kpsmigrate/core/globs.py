"""Gitignore-style path patterns."""

import re
import warnings
from collections.abc import Callable
from functools import cache

_NAMED_CLASS = re.compile(r"(?<!\\)\[[^]]*(\[:\w+:\])")


@cache
def path_filter(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of root-relative paths. Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # slow to import, and most runs have no patterns

    for pattern in patterns:
        if named := _NAMED_CLASS.search(pattern):  # pathspec would match other files than git does
            raise ValueError(f"{pattern!r} has {named[1]}, which needs spelling out as a range such as [0-9]")
    # To git "./a" matches nothing, but whoever writes it means "/a".
    lines = [re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in patterns]
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # re's, about "[[]"
            return GitIgnoreSpec.from_lines(lines).match_file
    except re.error as error:
        raise ValueError(error.msg) from error
