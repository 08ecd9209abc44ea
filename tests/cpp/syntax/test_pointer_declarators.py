"""Pointers to functions and arrays, which read as expressions unless their type is known."""

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule

VARIABLE = '[[rule]]\nkind = "variable"\nfrom = "old"\nto = "fresh"\n'
HEADS = ["#include <lib.h>\n", "#define WINAPI __stdcall\n#define FAR\n"]


def marked(code):
    return code.replace("@", "«old→fresh»")


@pytest.mark.parametrize("path", ["a.c", "a.cc"])
@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize(
    "declaration",
    [
        "Node* (*@)[2]",
        "Node* (*@)(Key)",
        "Node (*@)(int)",
        "int (WINAPI *@)(Key)",
        "BOOL (WINAPI *@)(void)",
        "const BOOL (WINAPI *@)(Key*, int)",
        "int WINAPI (*@)(int)",
        "char FAR * FAR (WINAPI *@)(int)",
    ],
)
def test_a_local_a_parameter_and_a_global(declaration, head, path):
    assert_marked(VARIABLE, {path: marked(f"{head}void f() {{ {declaration}; use(@); }}\n")})
    assert_marked(VARIABLE, {path: marked(f"{head}void f({declaration}) {{ use(@); }}\n")})
    assert_marked(rule("old", "fresh"), {path: marked(f"{head}{declaration};\nvoid f() {{ use(@); }}\n")})


@pytest.mark.parametrize(
    "statement",
    [
        "n = k * (*@)[2];",
        "return k * (*@)(1);",
        "table(SIZE * @)(1);",
        "m.col(SIZE * @)(0) = 1;",
        "row(*@)[2] = 1;",
        "if (k) (*@)(1);",
        "use(k * (*@)[2]);",
        "AS_ARRAY(*@)[0]++;",
    ],
)
def test_an_expression_declares_nothing(statement):
    code = f"{HEADS[0]}Hook @;\nint f(int k, int n) {{ {statement} use(@); }}\n"
    assert_marked(rule("old", "fresh"), marked(code))


@pytest.mark.parametrize(
    ("head", "declaration"),
    [("#define INIT(value) = value\n", "Node @ INIT(0);"), (HEADS[0], "int a, @ MAYBE_UNUSED = 0;")],
)
def test_a_macro_after_the_name(head, declaration):
    assert_marked(VARIABLE, marked(f"{head}void f() {{ {declaration} use(@); }}\n"))
