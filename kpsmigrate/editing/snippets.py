"""Code that is read by itself, with no file or macro around it."""

from functools import cache
from pathlib import Path

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.cpp.preprocess.variant import Variant
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree


@cache
def _no_code() -> Codebase:
    return Codebase(SourceTree(Project(Path()), []))


def snippet(text: str, code: str | None = None) -> Variant:
    """Give the text's `code` where it is lexed already."""
    source = SourceFile(_no_code(), "", text)
    return Variant(source, source.code if code is None else code)
