"""Gitignore-style path patterns."""

import re
from collections.abc import Callable
from functools import cache


@cache
def path_filter(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of root-relative paths. Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # slow to import, and most runs have no patterns

    # To git "./a" matches nothing, but whoever writes it means "/a".
    return GitIgnoreSpec.from_lines(re.sub(r"^(!?)\./", r"\1/", line) for line in patterns).match_file
