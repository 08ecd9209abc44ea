"""An include line changes only if its readers lose nothing that they use."""

import pytest

from tests.harness import assert_marked
from tests.kinds.include.test_lines import rule

MOVE = rule("old.h", "new.h")
NEW = {"new.h": "#pragma once\nstruct Grid {};\n"}
FORWARDS = '#pragma once\n#include "new.h"\n'


@pytest.mark.parametrize(
    ("extra", "use"),
    [
        ("int Cells(Grid);", "int n = Cells({});"),
        ("#define WIDTH 4", "#if WIDTH\n#endif"),
        ("enum { kRows = 3 };", "#define ROWS kRows\nint n = ROWS;"),
        ("using Mesh = Grid;", "Mesh mesh;"),
    ],
)
def test_a_line_stays_only_where_the_old_header_is_needed(extra, use):
    files = {
        "old.h": f"{FORWARDS}{extra}\n",
        "needs.cc": f'#include "old.h" ⚠include-in-use\n{use}\n',
        "free.cc": '#include "«old→new».h"\nGrid grid;\n',
    }
    assert "needs.cc:" in assert_marked(MOVE, NEW | files).findings[0].message


def test_a_reader_behind_other_headers_counts():
    files = {
        "old.h": FORWARDS + "int Cells(Grid);\n",
        "inner.h": '#include "old.h" ⚠include-in-use\n',
        "outer.h": '#include "inner.h"\n',
        "main.cc": '#include "outer.h"\nint n = Cells({});\n',
    }
    assert "main.cc:2" in assert_marked(MOVE, NEW | files).findings[0].message


def test_what_acts_without_being_named_keeps_the_line():
    files = {
        "new.h": "#pragma once\ntemplate <class T> struct Width { enum { value = 1 }; };\n",
        "old.h": FORWARDS + "template <> struct Width<int> { enum { value = 4 }; };\n",
        "main.cc": '#include "old.h" ⚠include-in-use\nint n = Width<int>::value;\n',
    }
    assert_marked(MOVE, files)


def test_a_header_that_came_with_the_old_one_is_added_where_it_is_used():
    files = {
        "cells.h": "#pragma once\nint Cells();\n",
        "old.h": FORWARDS + '#include "cells.h"\n',
        "needs.cc": '#include "«old→cells.h"\n#include "new».h"\nint n = Cells();\n',
        "free.cc": '#include "«old→new».h"\nGrid grid;\n',
    }
    assert_marked(MOVE, NEW | files)


def test_so_is_a_standard_header():
    files = {
        "old.h": FORWARDS + "#include <vector>\n",
        "needs.cc": '#include «"old.h"→<vector>\n#include "new.h"»\nstd::vector<Grid> grids;\n',
        "free.cc": '#include "«old→new».h"\nGrid grid;\n',
    }
    assert_marked(MOVE, NEW | files)


def test_a_use_that_the_same_run_migrates_needs_nothing():
    renaming = '[[rule]]\nkind = "name"\nfrom = "Mesh"\nto = "Grid"\n'
    files = {
        "old.h": FORWARDS + "using Mesh = Grid;\n",
        "main.cc": '#include "«old→new».h"\n«Mesh→Grid» a;\n',
    }
    assert_marked(MOVE + renaming, NEW | files)


def test_a_successor_that_is_nowhere_is_one_finding():
    files = {
        "old.h": "struct Grid {};\n",
        "a.cc": '#include "old.h" ⚠include-absent\n',
        "b.cc": '#include "old.h"\n',
    }
    assert_marked(MOVE, files)


def test_a_rule_says_what_a_header_out_of_sight_provides():
    files = {
        "needs.cc": '#include "old.h" ⚠include-in-use\nint n = GRID_WIDTH;\n',
        "free.cc": '#include "«old→new».h"\n// GRID_WIDTH\n',
    }
    assert_marked(rule("old.h", "new.h", 'provides = ["GRID_*"]'), files)


@pytest.mark.parametrize(
    ("middle", "lines"),
    [
        ("int m;\n", '#include "«a.h"\n#include "m→m.h"\n#include "z».h"\n'),
        ("#ifdef WIDE\nlong m;\n#endif\n", '#include "«a→z».h"\n#include "m.h"\n'),
        ("Cell m;\n", '#include "«a→z».h"\n#include "m.h"\n'),
    ],
    ids=["independent", "tests-its-macro", "borrows-its-type"],
)
def test_a_line_is_sorted_only_past_headers_that_do_not_depend_on_it(middle, lines):
    files = {"z.h": "#pragma once\n#define WIDE\nstruct Cell {};\n", "m.h": "#pragma once\n" + middle}
    assert_marked(rule("a.h", "z.h"), files | {"main.cc": lines})


def test_a_wrapper_keeps_the_library_that_it_gets_through_another_header():
    files = {
        "log.h": '#pragma once\n#include "levels.h"\n',
        "levels.h": '#pragma once\n#include "glog/logging.h" ⚠self-reference\n',
        "a.cc": '#include "«glog/logging→log».h"\n',
    }
    assert_marked('[[rule]]\nkind = "include"\nfrom = "glog/logging.h"\nto = "log.h"\n', files)


def test_headers_that_include_each_other_follow_a_move():
    files = {"new/a.h": '#pragma once\n#include "b.h"\n', "b.h": '#pragma once\n#include "«old→new»/a.h"\n'}
    assert_marked('[[rule]]\nkind = "include"\nfrom = "old/a.h"\nto = "new/a.h"\n', files)
