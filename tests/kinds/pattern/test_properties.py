"""Random programs, with g++ as the judge of what they mean."""

import random
import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpsmigrate.core.errors import UserError
from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.kinds.pattern.support import rule

BINARY = [
    "*",
    "/",
    "%",
    "+",
    "-",
    "<<",
    ">>",
    "<",
    ">",
    "<=",
    "==",
    "!=",
    "&",
    "^",
    "|",
    "&&",
    "||",
    "=",
    "+=",
]
SHORT_CIRCUITS = ("&&", "||")  # unlike a call, these may skip an operand
UNARY = ["-", "+", "!", "~", "*", "&"]

# Each operator gives a type that records its operands, so a type is the tree that g++ parsed.
PRELUDE = "\n".join(
    [
        "template <class A, class B> constexpr bool same = false;",
        "template <class A> constexpr bool same<A, A> = true;",
        "template <int, class...> struct N {",
        *(f"  template <class B> N<{n}, N, B> operator{op}(B) const;" for n, op in enumerate(BINARY)),
        *(f"  N<{n}, N> operator{op}() const;" for n, op in enumerate(UNARY, 50)),
        "  template <class B> N<60, N, B> operator[](B) const;",
        "  template <int, int> N<61, N> get() const;",
        "};",
        "extern N<70> a; extern N<71> b; extern N<72> c;",
        "#define SUM a + b",
        "#define HALF(x) x / c",
        "",
    ]
)
FORMS = {
    **{f"Binary{n}($A, $B)": f"$A {op} $B" for n, op in enumerate(BINARY) if op not in SHORT_CIRCUITS},
    **{f"Unary{n}($A)": f"{op}$A" for n, op in enumerate(UNARY)},
    "Index($A, $B)": "$A[$B]",
    "Get($A)": "$A.get<1, 2>()",
    "Same($A)": "$A",
    "Mixed($A, $B)": "$B - $A * $B",
}


def as_function(call, body):
    """With the captures as parameters, so that nothing can regroup them."""
    parameters = ", ".join(f"auto {name}" for name in re.findall(r"\$(\w)", call))
    body = body.replace("$", "").replace(".get", ".template get")
    return f"inline auto {call.partition('(')[0]}({parameters}) {{ return {body}; }}\n"


def expression(choose, depth):
    """Operators are written with no regard to precedence; any grouping compiles."""
    if depth == 0:
        return choose.choice(["a", "b", "c", "SUM"])
    left, right = (expression(choose, choose.randrange(depth)) for _ in "lr")
    call = choose.choice(list(FORMS)).replace("$A", left).replace("$B", right)
    operator = choose.choice(BINARY)
    infix = f"(a {operator} {right})" if operator in ("=", "+=") else f"{left} {operator} {right}"
    others = [
        f"{choose.choice(UNARY)} {left}",
        f"({left})",
        f"{call}[{right}]",
        f"{call}.get<1, 2>()",
        f"HALF(({left}) - {call})",
    ]
    return choose.choice([call, call, infix, infix, choose.choice(others)])


def migrate(rules, text, folder):
    tree = SourceTree(Project(folder), []).with_contents({"main.cc": text.encode()})
    plan = plan_migration(tree, [parse_rules(rules)])
    return (plan.files["main.cc"].after.decode() if plan.files else text), plan.findings


def assert_same_trees(before, after, folder):
    functions = "".join(as_function(call, body) for call, body in FORMS.items())
    checks = "".join(
        f"static_assert(same<decltype(auto_({x})), decltype(auto_({y}))>);\n"
        for x, y in zip(before, after, strict=True)
    )
    (folder / "check.cc").write_text(f"{PRELUDE}template <class T> T auto_(T);\n{functions}{checks}")
    result = subprocess.run(
        ["g++", "-std=c++20", "-fsyntax-only", "-w", "-fmax-errors=3", "check.cc"],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr[:3000]


def migrate_expressions(rules, expressions, folder):
    body = "".join(f"use({text});\n" for text in expressions)
    text, findings = migrate(rules, f"{PRELUDE}void run(int a, int b, int c) {{\n{body}}}\n", folder)
    assert {finding.code for finding in findings} <= {"pattern-side-effect"}
    return re.findall(r"(?m)^use\((.*)\);$", text)


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize("seed", range(3))
def test_calls_become_operators_and_keep_their_meaning(seed, tmp_path):
    choose = random.Random(seed)
    before = [expression(choose, 4) for _ in range(150)]
    after = migrate_expressions("".join(rule(call, body) for call, body in FORMS.items()), before, tmp_path)
    assert not re.search("Binary|Unary|Index|Get|Same", "".join(after))
    assert_same_trees(before, after, tmp_path)


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize("seed", range(3))
def test_operators_become_calls_and_keep_their_meaning(seed, tmp_path):
    choose = random.Random(seed)
    before = [
        re.sub("SUM|HALF", lambda word: "a" * (word[0] == "SUM"), expression(choose, 4)) for _ in range(150)
    ]
    rules = "".join(
        rule(body, call) for call, body in FORMS.items() if not call.startswith(("Same", "Mixed"))
    )
    after = migrate_expressions(rules, before, tmp_path)
    assert re.fullmatch(r"(?:[\w\s(),]|&&|\|\|)*", "".join(after))
    assert_same_trees(before, after, tmp_path)


PIECES = [
    *"(){}[]<>,;?:.*&=#\"'\n ",
    "F",
    "a",
    "::",
    "->",
    "<<<",
    ">>>",
    "new",
    "template",
    "operator",
    "if",
    "//",
    "#define M ",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "F(a)", "a.f()"]), max_size=25).map(" ".join))
def test_any_text_can_be_searched(tmp_path_factory, text):
    rules = (
        rule("F($X)", "$X + 1")
        + rule("$X.f()", "G($X)")
        + rule("F<$$$T>($$$A);", "")
        + rule("$A * $B", "M($B, $A)")
    )
    migrated, _ = migrate(rules, text, tmp_path_factory.getbasetemp())
    assert migrated == text or re.search(r"[Ff*]", text)


@settings(max_examples=300)
@given(*[st.lists(st.sampled_from([*PIECES, "$X", "$$$A", "F($X)"]), max_size=6).map(" ".join)] * 2)
def test_any_rule_runs_or_is_refused(tmp_path_factory, old, new):
    try:
        migrate(
            rule(old, new),
            "void f() { a = F(a)->a[F<a>(a, a)] ? *a : new a; if (a) { F(a); } }",
            tmp_path_factory.getbasetemp(),
        )
    except UserError as error:
        assert str(error).startswith("rules.toml: rule 1")
