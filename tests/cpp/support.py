from pathlib import Path

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree


def marked_variant(text, path="main.cc", **headers):
    """The variant or macro body that holds the `@` of some code, and the position of what follows it."""
    offset = text.index("@")
    files = {f"{name}.h": code for name, code in headers.items()} | {path: text.replace("@", "")}
    tree = SourceTree(Project(Path()), []).with_contents({p: code.encode() for p, code in files.items()})
    variant = Codebase(tree).source_file(path).variants_at(offset)[0]
    return variant, offset - variant.base
