import pytest

from tests.harness import assert_migrates

RULE = """
[[rule]]
kind = "include"
from = "old/"
to = "new/"
retire = true
"""
FORWARD = '#pragma once\n#include "new/a.h"\n'
ALIASES = FORWARD + "namespace old {\nusing fresh::Box;\nnamespace inner = fresh;\n}\n"
TREE = {"new/a.h": "#pragma once\nnamespace fresh { struct Box {}; }\n", "old/a.h": FORWARD}
GONE = {"old/a.h": None}


@pytest.mark.parametrize(
    "header",
    [
        FORWARD,
        ALIASES,
        '// Moved.\n#ifndef A_H\n#define A_H\n#ifdef GPU\n#include "new/a.h"\n#endif\n#endif\n',
        FORWARD
        + "typedef fresh::Box Crate;\ntemplate <class T = int> using Of = T;\nusing B = fresh::Box;\n",
        b'\xef\xbb\xbf#pragma once\r\n#include "new/a.h"\r\n',
    ],
)
def test_forwarding_header_goes(header):
    files = TREE | {"old/a.h": header, "x.cc": '#include "old/a.h"\nfresh::Box b;\n'}
    assert_migrates(RULE, files, GONE | {"x.cc": '#include "new/a.h"\nfresh::Box b;\n'})


@pytest.mark.parametrize(
    "more",
    ["int f();", "#define LIMIT 4", "struct S {};", "using namespace fresh;", "REGISTER(a)", "#undef X"],
)
def test_header_that_does_more_stays(more):
    assert_migrates(RULE, TREE | {"old/a.h": f"{FORWARD}{more}\n"})


def test_nothing_goes_without_retire():
    assert_migrates(RULE.replace("true", "false"), TREE)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CMakeLists.txt", "install(FILES ${ROOT}/old/a.h)"),
        ("old/CMakeLists.txt", "add_library(x a.h)"),
        ("BUILD.bazel", 'hdrs = ["//old:a.h"]'),
        ("gen.py", "HEAD = '#include \"old/a.h\"'"),
        ("jit.cc", 'auto code = "#include \\"old/a.h\\"";'),
    ],
)
def test_header_that_is_named_elsewhere_stays(path, text):
    assert_migrates(RULE, TREE | {path: text})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CMakeLists.txt", "install(FILES new/a.h old/data.h old/a.hpp)\n# old/a.h is gone"),
        ("new/CMakeLists.txt", "add_library(x a.h)"),
        ("NEWS.md", "old/a.h is gone"),
        ("x.cc", '// #include "old/a.h"'),
    ],
)
def test_other_mentions_do_not_count(path, text):
    assert_migrates(RULE, TREE | {path: text}, GONE)


def test_only_under_the_given_paths_and_with_the_whole_root_in_view():
    assert_migrates(RULE, TREE | {"x.cc": ""}, paths=["x.cc"])
    assert_migrates(RULE, TREE | {"x.cc": '#include "old/a.h"\n'}, paths=["old/a.h"])


@pytest.mark.parametrize(
    "use",
    [
        "old::Box b;",
        "namespace old { Box b; }",
        "old::inner::Box b;",
        "#define MAKE old::Box()",
        "auto f = []() -> old::Box {};",
    ],
)
def test_header_whose_aliases_are_needed_stays(use):
    files = TREE | {"old/a.h": ALIASES, "x.cc": f'#include "new/a.h"\n{use}\n'}
    assert_migrates(RULE, files)


def test_alias_that_another_header_gives_is_not_needed():
    files = TREE | {"old/a.h": ALIASES, "b.h": ALIASES, "x.cc": '#include "b.h"\nold::Box b;\n'}
    assert_migrates(RULE, files, GONE)


def test_header_that_stays_keeps_those_that_it_includes():
    files = TREE | {"old/b.h": '#include "old/a.h"\n', "x.cc": '#include "old/b.h"\n'}
    assert_migrates(RULE + 'exclude = ["x.cc", "b.h"]', files)
