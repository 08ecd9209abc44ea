"""A macro that takes the place of a function or a constant must act as that did."""

import pytest

from tests.harness import assert_marked

NAME = '[[rule]]\nkind = "name"\nfrom = "old"\nto = "NEW"\n'
PATTERN = '[[rule]]\nkind = "pattern"\nfrom = "old($$$A)"\nto = "NEW($$$A)"\n'
MAX = "NEW(a, b) ((a) > (b) ? (a) : (b))"


def program(macro, body):
    return f"#include <old.h>\n#define {macro}\nint f(int n) {{ {body} }}"


@pytest.mark.parametrize("rules", [NAME, PATTERN])
@pytest.mark.parametrize(
    ("macro", "body"),
    [
        (MAX, "return old(n++, 2);"),
        (MAX, "return old(Next(), 2);"),
        (MAX, "return old(Pair<1, 2>::first, 2);"),
        ("NEW(x) do { g(x); } while (0)", "return n ? (old(n), 1) : 0;"),
        ("NEW(x) if (!(x)) abort()", "if (n) old(n); else n++;"),
        ("NEW(x) g(x); h()", "if (n) old(n);"),
    ],
)
def test_a_call_that_would_act_otherwise(rules, macro, body):
    assert_marked(rules, program(macro, body) + " ⚠macro-misfit")


@pytest.mark.parametrize(
    ("macro", "body"),
    [
        (MAX, "return Apply(&old);"),
        ("NEW 1 + 2", "return old * 3;"),
        ("NEW 3", "return ::old;"),
        ("NEW(x) (x) + 1", "return old(n) * 3;"),
        ("NEW(x) (x / 2)", "return old(n + 1);"),
    ],
)
def test_a_name_that_would_group_or_expand_otherwise(macro, body):
    assert_marked(NAME, program(macro, body) + " ⚠macro-misfit")


@pytest.mark.parametrize("rules", [NAME, PATTERN])
@pytest.mark.parametrize(
    ("macro", "body"),
    [
        (MAX, "return 2 * «old→NEW»(n + 1, 2);"),
        ("NEW(x) g(x, sizeof(x), #x)", "return «old→NEW»(n++);"),
        ("NEW(x) do { g(x); } while (0)", "if (n) «old→NEW»(n++); else «old→NEW»(n);"),
        ("NEW(x) if (!(x)) abort()", "«old→NEW»(n); if (n) «old→NEW»(n);"),
        ("NEW(x) if (x) ; else Log()", "if (n) «old→NEW»(n) << n; else n++;"),
        ("NEW(...) g(__VA_ARGS__)", "return «old→NEW»(1, n++, 3);"),
    ],
)
def test_a_call_that_fits(rules, macro, body):
    assert_marked(rules, program(macro, body))


def test_code_that_was_written_for_a_like_macro():
    files = {
        "old.h": "#define old(a, b) ((a) < (b) ? (b) : (a))\n",
        "a.cc": program(MAX, "return «old→NEW»(Next(), 2);").replace("<old.h>", '"old.h"'),
    }
    assert_marked(NAME + 'exclude = ["old.h"]\n', files)


def test_the_preprocessor_cannot_test_a_function():
    code = "#include <old.h>\nint NEW(int);\n#ifdef old ⚠definition\n#endif\n"
    assert_marked(NAME, code)
