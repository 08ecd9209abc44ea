"""Namespaces that macros open."""

import pytest

from tests.harness import assert_marked

MACROS = "#define BEGIN(x) namespace x {\n#define END(x) }\n"


def rule(old, new):
    return f'[[rule]]\nkind = "name"\nfrom = "{old}"\nto = "{new}"\n'


def test_an_argument_is_the_definition():
    files = {
        "a.h": MACROS + "BEGIN(lib) BEGIN(@) int f(); END(@) END(lib)",
        "b.h": "BEGIN(lib) BEGIN(@) int g(); END(@) int a = @::f(); END(lib)",
    }
    assert_marked(rule("lib::old", "lib::impl"), {p: t.replace("@", "«old→impl»") for p, t in files.items()})


def test_such_a_block_cannot_be_reopened():
    code = "BEGIN(lib) BEGIN(old) int f(); END(lib) END(lib) ⚠definition\nint a = «lib::old→base»::f(); ⏸"
    assert_marked(rule("lib::old", "base"), MACROS + code)


@pytest.mark.parametrize(
    "code",
    [
        "#define V(a) v##a\n#define OPEN namespace lib { inline namespace V(1) {\n#define CLOSE } }\n"
        "OPEN struct @ {}; CLOSE lib::@ a;",
        "#ifdef DOXYGEN\n#define lib\n#endif\nnamespace lib { struct @ {}; } lib::@ a;",
        "#define LVALUE &\nnamespace lib { struct @ { auto f() const LVALUE -> @; }; }",
    ],
)
def test_macros_around_a_name(code):
    assert_marked(rule("lib::Old", "lib::New"), code.replace("@", "«Old→New»"))


def test_an_argument_declares_a_name_that_an_outer_scope_has_too():
    code = "#define F(f) int f(int);\nnamespace lib { int Old(); namespace in { F(@) } int a = in::@(1); }"
    assert_marked(rule("lib::in::Old", "lib::in::New"), code.replace("@", "«Old→New»"))


def test_a_guarded_header_that_is_included_in_a_namespace():
    files = {
        "part.h": "#pragma once\nstruct @ {}; void f(lib::@* a);",
        "all.h": 'namespace lib {\n#include "part.h"\n}',
    }
    assert_marked(rule("lib::Old", "lib::New"), {p: t.replace("@", "«Old→New»") for p, t in files.items()})
