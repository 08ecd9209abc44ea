"""Rules may share an id, so within a pass a repeated one carries a number."""

REPEAT_MARK = "\0"


def shown_id(name: str) -> str:
    """The id as the rule file gives it."""
    return name.partition(REPEAT_MARK)[0]
