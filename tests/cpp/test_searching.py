"""The quick searches agree with plain ones."""

import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.cpp.preprocess.include_graph import through_includes
from kpsmigrate.cpp.preprocess.source_file import SourceFile
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from kpsmigrate.workspace.words import AnchoredPattern, WordFinder
from tests.harness import write_files

TEXTS = st.text("ab_ ;", max_size=30)
PIECES = [
    "#",
    "include",
    "import",
    '"a.h"',
    "<b/include.h>",
    " ",
    "\n",
    "\\\n",
    "/*",
    "*/",
    "//",
    'R"(',
    ')"',
    "x",
]


@given(st.sets(st.text("ab", min_size=1, max_size=4), max_size=6), TEXTS)
def test_words(words, text):
    finder = WordFinder(words)
    assert finder(text.encode()) == {word for word in words if word in text}
    whole = [(match.start(), match[0]) for match in re.finditer(r"\w+", text) if match[0] in words]
    assert finder.whole_words(text.encode()) == whole


@given(TEXTS)
def test_anchored_patterns(text):
    matches = AnchoredPattern(b"ab", rb"[ _][^;]*").matches(text.encode())
    assert [match[0].decode() for match in matches] == re.findall(r"ab[ _][^;]*", text)


@given(st.lists(st.sampled_from([*PIECES, "\n#include ", '\n#include "c.h"'])).map("".join))
def test_the_start_of_a_file_holds_all_includes(text):
    code = Codebase(SourceTree(Project(Path()), []))
    whole, start = (
        SourceFile(code, "a.h", each).includes for each in (text, through_includes(text.encode()))
    )
    assert [(line.directive.start, *line[1:]) for line in start] == [
        (line.directive.start, *line[1:]) for line in whole
    ]


def test_a_replaced_file_is_searched_anew(tmp_path):
    (tmp_path / "a.h").write_text("word")
    (tmp_path / "b.h").write_text("none")
    tree, query = SourceTree(Project(tmp_path)), WordFinder(["word"]).query
    assert list(tree.gather(query, tree.paths)) == ["a.h"]
    assert list(tree.with_contents({"a.h": b"none", "b.h": b"word"}).gather(query, tree.paths)) == ["b.h"]
    assert list(tree.gather(query, tree.paths)) == ["a.h"]


def test_a_replaced_file_has_its_own_includes_and_macros(tmp_path):
    """Trees that are made from one another share what they know of the other files."""
    write_files(tmp_path, {"a.h": '#include "b.h"\n#define ONE\n', "b.h": "", "c.h": ""})
    before = SourceTree(Project(tmp_path))
    after = before.with_contents({"a.h": b'#include "c.h"\n#define TWO\n'})
    for tree, included, macro in [(before, "b.h", "ONE"), (after, "c.h", "TWO"), (before, "b.h", "ONE")]:
        code = Codebase(tree)
        assert [path for _, path in code.includes.included_by("a.h")] == [included]
        assert [name for name in ("ONE", "TWO") if name in code.macros] == [macro]
