"""What an old header gives its readers besides the names that they spell."""

import pytest

from tests.harness import assert_marked
from tests.kinds.include.test_lines import rule
from tests.kinds.include.test_losses import FORWARDS, MOVE, NEW

HELD = '#include "old.h" ⚠include-in-use\n'
MOVED = '#include "«old→new».h"\n'


def test_added_includes_keep_the_old_order_where_it_matters():
    files = {
        "area.h": "#pragma once\nint Area(Grid);\n",
        "units.h": "#pragma once\nusing Metre = int;\n",
        "new.h": "#pragma once\nstruct Grid { Metre side; };\n",
        "old.h": '#pragma once\n#include "units.h"\n#include "new.h"\n#include "area.h"\n',
        "main.cc": '#include "«old→units.h"\n#include "new.h"\n#include "area».h"\nint n = Area({});\n',
    }
    assert_marked(MOVE, files)


@pytest.mark.parametrize(
    ("opening", "closing", "named"),
    [
        ('#ifdef __cplusplus\nextern "C" {\n#endif', "#ifdef __cplusplus\n}\n#endif", 'extern "C"'),
        ("namespace mesh::v2 {", "}", "namespace mesh::v2"),
        ("#pragma pack(push, 2)", "#pragma pack(pop)", "pack(push, 2)"),
        ("#pragma GCC visibility push(hidden)", "#pragma GCC visibility pop", "visibility"),
    ],
)
def test_what_stands_around_the_successor_keeps_the_line(opening, closing, named):
    files = {"old.h": f'#pragma once\n{opening}\n#include "new.h"\n{closing}\n', "main.cc": HELD}
    assert named in assert_marked(MOVE, NEW | files).findings[0].message


@pytest.mark.parametrize(
    "old",
    [
        '#pragma GCC diagnostic push\n#include "new.h"\n#pragma GCC diagnostic pop\n',
        '#pragma pack(push, 1)\nstruct Wire;\n#pragma pack(pop)\n#include "new.h"\n',
        'extern "C" {\n#include "new.h"\n}\n',
    ],
)
def test_a_wrapper_that_changes_nothing_does_not(old):
    new = '#pragma once\nextern "C" int Cells();\n'
    assert_marked(MOVE, {"new.h": new, "old.h": "#pragma once\n" + old, "main.cc": MOVED})


def test_a_wrapped_include_is_not_added_bare():
    files = {
        "cells.h": "int Cells(void);\n",
        "old.h": FORWARDS + 'extern "C" {\n#include "cells.h"\n}\n',
        "needs.cc": HELD + "int n = Cells();\n",
        "free.cc": MOVED,
    }
    assert_marked(MOVE, NEW | files)


@pytest.mark.parametrize(
    ("macro", "header"), [("_FILE_OFFSET_BITS 64", "<sys/stat.h>"), ("EIGEN_NO_DEBUG", "<Eigen/Core>")]
)
def test_a_switch_for_an_outside_header_keeps_the_line(macro, header):
    files = {
        "old.h": f"{FORWARDS}#define {macro}\n",
        "needs.cc": f"{HELD}\n#include {header}\n",
        "own.cc": f"#define {macro}\n{MOVED}\n#include {header}\n",
        "free.cc": MOVED,
    }
    assert_marked(MOVE, NEW | files)


def test_a_standard_header_is_added_for_the_c_names_that_it_brings():
    files = {
        "old.h": FORWARDS + "#include <sstream>\n",
        "needs.cc": '#include «"old.h"→<sstream>\n#include "new.h"»\nvoid* p = malloc(4);\n',
        "own.cc": f"#include <cstdlib>\n\n{MOVED}void* p = malloc(sizeof(size_t));\n",
        "free.cc": MOVED + "int Next(int index) { return index + 1; }\n",
    }
    assert_marked(MOVE, NEW | files)


@pytest.mark.parametrize(
    "use",
    [
        "int n = Find()->size;",
        "void Drop() { delete Find(); }",
        "auto copy = *Find();",
        "int n = sizeof(*Find());",
    ],
)
def test_a_class_may_be_needed_without_its_name(use):
    files = {
        "new.h": "#pragma once\nclass Cell;\nCell* Find();\n",
        "cell.h": "#pragma once\nclass Cell { public: int size; };\n",
        "old.h": FORWARDS + '#include "cell.h"\n',
        "needs.cc": f'#include "«old→cell.h"\n#include "new».h"\n{use}\n',
        "free.cc": MOVED + "Cell* cell = Find();\n",
    }
    assert_marked(MOVE, files)


def test_a_guard_that_is_tested_keeps_the_line():
    files = {
        "old.h": '#ifndef HAS_GRID\n#define HAS_GRID\n#include "new.h"\n#endif\n',
        "needs.cc": HELD + "#if defined(HAS_GRID)\nGrid grid;\n#endif\n",
        "free.cc": f"#ifndef HAS_GRID\n{MOVED}#endif\n",
    }
    assert_marked(MOVE, NEW | files)


@pytest.mark.parametrize(
    ("header", "use"), [("string.h", 'int n = strlen("");'), ("deque", "std::deque<int> numbers;")]
)
def test_a_standard_header_is_dropped_only_where_it_is_unused(header, use):
    files = {
        "needs.cc": f"#include <{header}> ⚠include-in-use\n{use}\n",
        "free.cc": f"«#include <{header}>\n→»int n;\n",
    }
    assert_marked(f'[[rule]]\nkind = "include"\nfrom = "{header}"\nto = []\n', files)


def test_a_conditional_library_keeps_the_line_only_for_words_that_nothing_declares():
    condition = "#ifdef __APPLE__\n#include <mach/mach.h>\n#endif\n"
    files = {
        "old.h": FORWARDS + condition,
        "needs.cc": HELD + "mach_port_t port;\n",
        "own.cc": condition + MOVED + "mach_port_t port;\n",
        "free.cc": MOVED + "Grid Copy(Grid grid) { return grid; }\n",
    }
    assert "<mach/mach.h>, which old.h:4" in assert_marked(MOVE, NEW | files).findings[0].message


@pytest.mark.parametrize(("old", "new"), [("math.h", "<cmath>"), ("math.h", "<fast/math.hpp>")])
def test_c_gets_no_cpp_header(old, new):
    files = {
        "a.c": f"#include <{old}> ⚠include-in-use\n",
        "b.cc": f"#include «<{old}>→{new}»\ndouble turn = 2 * M_PI;\n",
    }
    assert_marked(rule(old, new), files)


def test_global_overloads_come_only_with_the_c_header():
    files = {
        "needs.cc": "#include <math.h> ⚠include-in-use\nauto side = floor(2.5f);\n",
        "free.cc": "#include <«math.h→cmath»>\nauto side = std::floor(2.5f) + floorf(2.5f);\n",
    }
    assert_marked(rule("math.h", "<cmath>"), files)


def test_a_header_that_c_reads_gets_no_cpp_with_an_edit():
    rules = (
        '[[rule]]\nkind = "pattern"\nfrom = "Gcd($A, $B)"\nto = "std::gcd($A, $B)"\ninclude = "<numeric>"\n'
    )
    files = {"a.h": "static int F(int n) { return Gcd(n, 6); } ⚠pattern-misfit\n", "a.c": '#include "a.h"\n'}
    assert_marked(rules, files)


def test_the_include_key_adds_no_cpp_header_to_c():
    rules = '[[rule]]\nkind = "pattern"\nfrom = "Old()"\nto = "New()"\ninclude = "new.h"\n'
    files = {
        "new.h": "template <class T = int> T New();\n",
        "a.c": "int F() { return Old(); } ⚠include-needed\n",
    }
    assert_marked(rules, files)


@pytest.mark.parametrize(
    ("gained", "own", "clashes"),
    [
        ("enum Side { kLeft };", "int kLeft;", True),
        ("inline int Twice(int a) { return a; }", "static int Twice(int b) { return b; }", True),
        ("using Id = int;", "using Id = long;", True),
        ("#define LIMIT 4", "const int LIMIT = 8;", True),
        ("inline int Twice(int a) { return a; }", "long Twice(long a) { return a; }", False),
        ("struct Cell;", "struct Cell {};", False),
        ("namespace geo { struct Cell {}; }", "struct Cell {};", False),
    ],
)
def test_the_successor_must_bring_no_clash(gained, own, clashes):
    line = '#include "old.h" ⚠name-clash\n' if clashes else MOVED
    files = {"old.h": "#pragma once\n", "new.h": f"#pragma once\n{gained}\n", "main.cc": f"{line}{own}\n"}
    assert_marked(MOVE, files)


def test_a_header_that_macros_may_name_is_not_retired():
    macros = "#define TEXT(x) #x\n#define PATH(x) TEXT(x)\n#define JOIN(a, b) a##b\n"
    files = {"old.h": FORWARDS, "main.cc": macros + "#include PATH(JOIN(o, ld).h)\n", "a.cc": MOVED}
    assert_marked(rule("old.h", "new.h", "retire = true"), NEW | files)


@pytest.mark.parametrize(
    "variable",
    [
        "static Entry first(kOne);",
        "namespace { Entry first(&kOne); }",
        "struct Entry first{1};",
        "static Entry first(1, [] { return 0; });",
    ],
)
def test_variables_that_call_into_one_header_keep_their_order(variable):
    files = {
        "entry.h": "#pragma once\nstruct Entry { Entry(...); };\nconstexpr int kOne = 1;\n",
        "old.h": '#pragma once\n#include "new.h"\n',
        "new.h": f'#pragma once\n#include "entry.h"\n{variable}\n',
        "next.h": '#pragma once\n#include "entry.h"\nstatic Entry second(2);\n',
        "main.cc": '#include "next.h"\n' + MOVED,
    }
    assert_marked(MOVE, files)
