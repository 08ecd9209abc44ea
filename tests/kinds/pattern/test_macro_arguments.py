"""Captures that come from a macro's argument, or go into one."""

import pytest

from tests.harness import assert_marked
from tests.kinds.pattern.support import rule

SHIFT = rule("$A << $B", "Put($A, $B)")


@pytest.mark.parametrize("old", ["sizeof($X)", "Size($X)"])
def test_a_name_with_a_comma_does_not_go_into_a_macro(old):
    code = f"#define SIZE(x) Of<x>()\nint a = {old.replace('$X', 'Pair<int, int>')}; ⚠pattern-misfit\n"
    assert_marked(rule(old, "SIZE($X)"), code)


def test_a_parameter_that_continues_a_chain_is_no_operand():
    code = "#define LOG(x) out << x ⚠pattern-misfit\nvoid f() { LOG(a << b); } ⚠pattern-misfit\n"
    assert_marked(SHIFT, code)


def test_a_parameter_that_is_always_whole_is_an_operand():
    assert_marked(SHIFT, "#define LOG(x) «out << x→Put(out, x)»\nvoid f() { LOG(a + b); }\n")


def test_a_macro_that_heads_a_statement_is_no_operand():
    code = "#define CHECK(x) if (x) ; else Log()\nvoid f() { CHECK(a) << b; } ⚠pattern-misfit\n"
    assert_marked(SHIFT, code)


def test_a_macro_with_a_looser_operator_is_no_operand():
    code = """
        #define SUM 1 + 2
        #define FIELD(x) x.size
        int a = SUM * n; ⚠pattern-misfit
        int b = «FIELD(s) * n→Mul(FIELD(s), n)»;
        """
    assert_marked(rule("$A * $B", "Mul($A, $B)"), code)


@pytest.mark.parametrize(
    "code",
    [
        "#define ITEMS A, B = 1 ⚠pattern-misfit\nenum E { ITEMS };",
        "#define ITEM(n, v) n = v, ⚠pattern-misfit\n#define ITEMS ITEM(A, 1)\nenum E { ITEMS };",
        "#define ENUM(n, ...) enum n { __VA_ARGS__ }\nENUM(E, A, B = 1); ⚠pattern-misfit",
        "#define ITEM(n) n,\nenum E { ITEM(A = 1) }; ⚠pattern-misfit",
        "#define RESET «a = 0→Set(a, 0)»\n#define RUN(x) x\nvoid f() { RESET; RUN(«b = 1→Set(b, 1)»); }",
    ],
)
def test_an_enumerator_is_no_assignment(code):
    assert_marked(rule("$A = $B", "Set($A, $B)"), code)


def test_braces_go_only_into_a_macro_that_can_take_them():
    macros = "#define WRAP(x) f((x))\n#define OUTER(x) WRAP(x)\n#define PASS(x) f(x)\n"
    code = "int a = OUTER(Make(1)); ⚠pattern-misfit\nint b = PASS(«Make(1)→{1}»);\n"
    assert_marked(rule("Make($A)", "{$A}"), macros + code)
    assert_marked(rule("g($A)", "WRAP($A)"), macros + "int a = g({1}); ⚠pattern-misfit\n")
