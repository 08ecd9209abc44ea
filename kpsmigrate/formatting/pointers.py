"""`DerivePointerAlignment` lays pointers out as most of the file does, so an excerpt must be told how."""

import re

_VOTE = re.compile(
    r"[*&](?:(?<=[\w>].)[*&]*+(\s)|(?<=[\w>] .)(?<!return .)(?<!else .)(?<![ >]> .)[*&]*+(?![\s=]))", re.ASCII
)
_ATTACHED = re.compile(r"[*&](?<=[\w>].)", re.ASCII)


def pointer_side(code: str) -> str | None:
    """`Left` for `T* x`, `Right` for `T *x`, empty if neither occurs, None if the count is too close."""
    votes = _VOTE.findall(code)
    right = votes.count("")
    fewer, more = sorted((len(votes) - right, right))
    if not more:
        return ""
    if fewer and more <= 2 * fewer + 1:
        return None
    return "Right" if more == right else "Left"


def attached_pointers(text: str) -> int:
    return len(_ATTACHED.findall(text))
