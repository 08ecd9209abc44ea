"""What rules return: edits and findings, as data. Offsets count bytes."""

from enum import IntEnum
from typing import NamedTuple

from kpsmigrate.core.edits import Edit, Span
from kpsmigrate.core.reasons import Reason


class Ending(IntEnum):
    """Where the old name is gone, or would have to be, once a definition has followed its rule."""

    NOWHERE = 0
    IN_FILE = 1  # as for a static function
    IN_ROOT = 2
    IN_EVERY_FILE = 3  # for a string or a flag, which may mean any private definition too


class Need(NamedTuple):
    """A name that a change writes, and that must be declared where it is written."""

    words: tuple[str, ...]
    rooted: bool
    replaces: tuple[tuple[str, ...], ...]  # the full names that it stands in for
    is_assumed: bool  # whether the rule has no declaration of those in sight


class AtomicGroup(NamedTuple):
    """Names outcomes that land together or not at all, in whichever files they are."""

    purpose: str
    rule: str = ""
    path: str = ""
    span: Span = (0, 0)


class Change(NamedTuple):
    """Edits to one file that land whole or not at all."""

    rule: str
    path: str
    offset: int  # where a finding points if the change cannot land
    edits: tuple[Edit, ...]
    atomic_groups: tuple[AtomicGroup, ...] = ()
    ends: Ending = Ending.NOWHERE
    needs: tuple[Need, ...] = ()
    moves_to: str = ""  # the file's new path, if the change moves it


class Remark(Change):
    """A change to a comment. It waits for its rule's other changes, and never holds them back."""


class Diagnostic(NamedTuple):
    """A site that a rule leaves alone. It holds back every change in its atomic groups."""

    rule: str
    path: str
    offset: int
    code: Reason
    message: str
    atomic_groups: tuple[AtomicGroup, ...] = ()
    quiet: bool = False  # only holds changes back, and is not reported itself
    ends: Ending = Ending.NOWHERE
    fix: tuple[Edit, ...] = ()  # what to write if a person says that the rule means this site
    cause: str = ""  # a rule's doubts with one code and cause are one finding


Outcome = Change | Diagnostic


class Finding(NamedTuple):
    """A doubt as users see it. Lines and columns count from 1 in the file before the migration."""

    path: str
    line: int
    column: int
    rule: str
    code: str
    message: str
