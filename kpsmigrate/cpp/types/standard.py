"""The standard library's types, which a small header describes in place of the system's."""

from functools import cache
from pathlib import Path

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.macros import Macro
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

_HEADER = "standard_types.h"


@cache
def description() -> SourceFile:
    """It has a codebase of its own, so that no rule and no other lookup meets its names."""
    return by_itself(_HEADER, Path(__file__).with_name(_HEADER).read_bytes())


def by_itself(path: str, text: bytes) -> SourceFile:
    return Codebase(SourceTree(Project(Path()), []).with_contents({path: text})).source_file(path)


def is_description(variant: Variant) -> bool:
    """Whether it only describes a library, so that its classes have more members than it shows."""
    return variant.source is description() or variant.source.path in variant.source.codebase.preludes


def is_described_header(path: str) -> bool:
    """Whether a file in the root is a copy of one whose macros are described."""
    return path.rpartition("/")[2].startswith(("gtest", "gmock", "stddef.", "stdarg."))


def described_macros(name: str) -> list[Macro]:
    return description().macros_named(name)
