"""The `include` key of other kinds."""

import pytest

from tests.harness import assert_migrates
from tests.kinds.pattern.support import rule

RULE = rule("Old()", "New()", include="lib/new.h")
LINE = '#include "lib/new.h"\n'
USE = "int x = Old();\n"


@pytest.mark.parametrize(
    "text",
    [
        '#include "main.h"\n\n#include <map>\n\n#include "lib/a.h"\n{}#include "lib/z.h"\n\n' + USE,
        '#include "z.h"\n#include "a.h"\n{}' + USE,
        '#include "a.h"\n{}#ifdef GPU\n#include "lib/a.h"\n#endif\n' + USE,
        '#include "a.h"\n{}#ifdef GPU\n#include "lib/new.h"\n#endif\n' + USE,
        '#include "a.h"\n{}' + USE + '#include "lib/new.h"\n',
        '#include "a.h"\n{}namespace n {{\n#include "lib/list.h"\n' + USE + "}}\n",
        "#pragma once\n{}" + USE,
        "// Licence\n#ifndef A_H\n#define A_H\n{}" + USE + "#endif\n",
        "{}// About x\n" + USE + USE,
        "\ufeff{}" + USE,
    ],
)
def test_header_is_added_in_its_place(text):
    assert_migrates(RULE, text.format(""), text.format(LINE).replace("Old", "New"))


def test_first_include_is_set_apart_as_the_file_does_it():
    before = b"// Licence\r\n\r\nint x = Old();\r\n"
    assert_migrates(RULE, before, b'// Licence\r\n\r\n#include "lib/new.h"\r\n\r\nint x = New();\r\n')


def test_system_header_joins_its_like():
    text = '#include <stdio.h>\n\n#include <map>\n{}#include <vector>\n\n#include "a.h"\n' + USE
    after = text.format("#include <memory>\n").replace("Old", "New")
    assert_migrates(rule("Old()", "New()", include="<memory>"), text.format(""), after)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("main.cc", LINE + USE),
        ("main.cc", f"#if A\n{LINE}{USE}#endif\n"),
        ("lib/x.cc", '#include "new.h"\n' + USE),
        ("lib/new.h", USE),
        ("main.cc", "int y;\n"),
    ],
    ids=["present", "in-the-same-arm", "spelled-otherwise", "itself", "no-edit"],
)
def test_header_is_not_added(path, text):
    assert_migrates(RULE, {"lib/new.h": "", path: text}, {path: text.replace("Old", "New")})


def test_line_that_an_include_rule_writes_counts():
    move = '[[rule]]\nkind = "include"\nfrom = "old.h"\nto = "lib/new.h"\n'
    assert_migrates(RULE + move, '#include "old.h"\n' + USE, LINE + "int x = New();\n")


def test_two_headers():
    rules = RULE + rule("Other()", "Next()", include="lib/b.h")
    after = '#include "lib/b.h"\n' + LINE + "int x = New() + Next();\n"
    assert_migrates(rules, "int x = Old() + Other();\n", after)


def test_places_that_need_a_person():
    assert_migrates(
        RULE, {"list.inc": USE}, {"list.inc": "int x = New();\n"}, ["list.inc:1 include-needed"], partial=True
    )
    files = {"lib/new.h": "", "v/lib/new.h": "", "v/x.cc": USE}
    assert_migrates(RULE, files, {"v/x.cc": "int x = New();\n"}, ["v/x.cc:1 include-hidden"], partial=True)


def test_name_rule_adds_for_code_but_not_for_comments():
    rules = '[[rule]]\nkind = "name"\nfrom = "a::f"\nto = "b::f"\ninclude = "lib/new.h"\n'
    before = {"x.cc": "int x = a::f();\n", "y.cc": "// As a::f does.\n"}
    assert_migrates(rules, before, {"x.cc": LINE + "int x = b::f();\n", "y.cc": "// As b::f does.\n"})


@pytest.mark.parametrize("before", ["", '#include "a.h"\n'])
def test_a_module_takes_the_header_in_its_global_fragment(before):
    text = "// Licence\n\nmodule;\n" + before + "{}export module m;\n" + USE
    assert_migrates(RULE, text.format(""), text.format(LINE).replace("Old", "New"))


def test_a_module_with_no_global_fragment():
    text = "export module a.b;\n" + USE
    assert_migrates(RULE, text, text.replace("Old", "New"), ["main.cc:2 include-needed"], partial=True)
