"""A line is not sorted past a header that it acts on without a name."""

import pytest

from tests.harness import assert_marked
from tests.kinds.include.test_lines import rule

BASE = """#pragma once
namespace geo { struct Cell {}; }
struct Grid {};
template <class T> struct Width { enum { value = 1 }; };
struct Entry { Entry(const char*); };
int Take();
int Count();
#define ENROL(name) static Entry entry_##name(#name)
"""


@pytest.mark.parametrize(
    ("moved", "dependent", "independent"),
    [
        ("using namespace geo;", "Cell First();", "geo::Cell First();"),
        ("using geo::Cell;", "Cell First();", "geo::Cell First();"),
        ("#include <map>\nusing namespace std;", "#include <map>\nmap<int, int> All();", "int All();"),
        ("bool operator<=(Grid, Grid);", "inline bool In(Grid a) { return a <= a; }", "bool In(Grid);"),
        ("template <> struct Width<Grid> {};", "using W = Width<Grid>;", "using W = Width<int>;"),
        ("#define DEPTH 1", "#undef DEPTH", "#undef HEIGHT"),
        ("#define TEMP 1\n#undef TEMP", "#define TEMP 2", "#define TEMP 2\n#undef TEMP"),
        ("inline int first = Take();", "inline int total = Count();", "inline int total = 3;"),
        ('static Entry z("z");', 'static Entry m("m");', "Entry Make();"),
        ("ENROL(z);", "ENROL(m);", "int Make();"),
    ],
)
def test_a_line_moves_only_past_what_it_does_not_act_on(moved, dependent, independent):
    headers = {"z.h": moved, "m.h": dependent, "n.h": independent}
    files = {name: f'#pragma once\n#include "base.h"\n{text}\n' for name, text in headers.items()}
    files |= {
        "base.h": BASE,
        "stays.cc": '#include "«a→z».h"\n#include "m.h"\n#if DEPTH + TEMP\n#endif\n',
        "moves.cc": '#include "«a.h"\n#include "n→n.h"\n#include "z».h"\n#if DEPTH + TEMP\n#endif\n',
    }
    assert_marked(rule("a.h", "z.h"), files)
