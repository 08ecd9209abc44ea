"""The patch and the writer are two ways to the same tree."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import example, given, settings
from hypothesis import strategies as st

from kpsmigrate.core.plan import FileResult, Plan
from kpsmigrate.reports.hunks import Comparison, differing_blocks
from kpsmigrate.reports.patch import file_patch
from kpsmigrate.writing.applying import write_plan
from tests.harness import write_files
from tests.writing.support import snapshot

ODD_TEXT = [
    b"a",
    b"}",
    b"",
    b"-- a",
    b"++ b",
    b"@@",
    b"\\",
    b"\xff\xb5",
    b"\xef\xbb\xbf",
    b"\r",
    b"\x0c",
    b" ",
]
lines = st.builds(bytes.__add__, st.sampled_from(ODD_TEXT), st.sampled_from([b"\n", b"\n", b"\r\n", b""]))
ODD_NAMES = [b"a", b"b", b" ", b'"', b"\\", b"\t", b"\n", b"-", "é文".encode(), b"\xff", b"'", b"*", b"a b"]
names = st.lists(st.sampled_from(ODD_NAMES), min_size=1, max_size=3).map(
    lambda parts: os.fsdecode(b"".join(parts))
)
paths = st.lists(names, min_size=1, max_size=3).map(lambda parts: "/".join(parts) + ".cc")


@st.composite
def results(draw):
    before = draw(st.lists(lines, max_size=30))
    if draw(st.integers(0, 4)) == 0:
        return FileResult(b"".join(before), None)
    after = list(before)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(after)))
        after[start : start + draw(st.integers(0, 2))] = draw(st.lists(lines, max_size=2))
    return FileResult(b"".join(before), b"".join(after))


@settings(max_examples=150)
@given(st.dictionaries(paths, results().filter(lambda r: r.before != r.after), min_size=1, max_size=3))
@example(
    {"empty.cc": FileResult(b"", None), "b/end .cc": FileResult(b"x", b""), "n.cc": FileResult(b"", b"x")}
)
def test_git_apply_of_the_patch_gives_the_written_tree(files):
    with TemporaryDirectory() as patched, TemporaryDirectory() as written:
        for root in (patched, written):
            write_files(Path(root), {path: result.before for path, result in files.items()})
        patch = b"".join(file_patch(path, result) for path, result in files.items())
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=patched, check=True)
        write_plan(Path(written), Plan(files))
        assert snapshot(Path(patched)) == snapshot(Path(written))


@given(st.text("abc"), st.text("abc"))
def test_blocks_turn_the_old_into_the_new(old, new):
    rebuilt = list(old)
    for block in reversed(list(differing_blocks(old, new))):
        rebuilt[block.old_start : block.old_end] = new[block.new_start : block.new_end]
    assert "".join(rebuilt) == new


def test_a_patch_reads_as_gits_own():
    before = b"".join(b"%d\n" % number for number in range(1, 21))
    after = before.replace(b"\n2\n", b"\ntwo\n2.5\n").replace(b"20\n", b"20")
    assert file_patch("a.cc", FileResult(before, after)).decode() == (
        "diff --git a/a.cc b/a.cc\n--- a/a.cc\n+++ b/a.cc\n"
        "@@ -1,5 +1,6 @@\n 1\n-2\n+two\n+2.5\n 3\n 4\n 5\n"
        "@@ -17,4 +18,4 @@\n 17\n 18\n 19\n-20\n+20\n\\ No newline at end of file\n"
    )


def test_lines_that_repeat_do_not_widen_the_diff():
    before = b"{\n  old();\n}\n" * 1000
    blocks = Comparison(before, before.replace(b"old", b"fresh")).blocks
    assert blocks == [(line, line + 1, line, line + 1) for line in range(1, 3000, 3)]
