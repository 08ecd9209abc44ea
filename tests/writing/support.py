"""A small tree, a plan for it, and a way to see all that the tree holds."""

import os
import stat

from kpsmigrate.core.plan import FileResult, Plan
from tests.harness import write_files

BEFORE = {
    "a.cc": b"old a\n" * 400,
    "src/run.cu": b"old run\r\n",
    "src/caf\udce9 b.h": b"\xef\xbb\xbfold \xff",
    "shims/deep/gone.h": b"#include <new>\n",
    "tools/leaves.sh": b"old tool\n",
    "same.cc": b"same\n",
}
MOVES = {"tools/leaves.sh": "new/deep/arrives.sh"}
MODES = {
    "tools/leaves.sh": 0o750,
    "src/run.cu": 0o755,
    "a.cc": 0o600,
    "shims/deep/gone.h": 0o664,
    "shims/deep": 0o750,
}


def make_tree(root):
    write_files(root, BEFORE)
    for path, mode in MODES.items():
        (root / path).chmod(mode)
    files = {
        path: FileResult(data, None if "gone" in path else data.replace(b"old", b"newer"))
        for path, data in BEFORE.items()
        if path != "same.cc"
    }
    return Plan(files, state={".kpsmigrate/applied.json": b"{}"}, moves=dict(MOVES))


def snapshot(root):
    """The mode and the bytes (or a link's target) of all but git's and the tool's own state."""
    found = {}
    for path in root.rglob("*"):
        name = path.relative_to(root).as_posix()
        if name.split("/")[0] not in (".kpsmigrate", ".git"):
            content = (
                os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
            )
            found[name] = (stat.S_IMODE(path.lstat().st_mode), content)
    return found
