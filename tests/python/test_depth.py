from bisect import bisect

import pytest

from kpsmigrate.python.depth import is_too_deep
from tests.harness import assert_migrates

RULE = '[[rule]]\nkind = "python-name"\nfrom = "lib.old"\nto = "lib.new"\n'
CHAINS = {
    "sum": lambda n: "x = " + "1 + " * n + "1",
    "or": lambda n: "x = " + "a or " * n + "1",
    "continued lines": lambda n: "x = " + "a + \\\r\n" * n + "1",
    "calls": lambda n: "x = a" + "()" * n,
    "import": lambda n: "import a" + ".b" * n,
    "conditions": lambda n: "x = " + "a if b else " * n + "1",
    "elif": lambda n: "if a: pass\n" + "elif a:\n  pass\n# b\n\n" * n,
    "lambdas": lambda n: "x = " + "lambda a, b=" * n + "1" + ": 1" * n,
    "loops": lambda n: "x = [a " + "for a, b in c " * n + "]",
    "brackets": lambda n: "x = " + "[0, " * n + "]" * n,
    "unclosed brackets": lambda n: "x = " + "(" * n,
    "field": lambda n: """x = f'{ {1} + "}" + """ + "1 + " * n + "1}'",
    "after newer syntax": lambda n: "t'a'\nx = " + "1 + " * n + "1",
}


@pytest.mark.parametrize("chain", CHAINS.values(), ids=list(CHAINS))
def test_a_chain_that_would_crash_libcst_is_a_finding(chain):
    assert_migrates(RULE, {"a.py": f"import lib.old\n{chain(20_000)}\n".encode()}, None, ["a.py:1 too-deep"])


@pytest.mark.parametrize("name", ["or", "elif", "lambdas", "brackets"])
def test_the_longest_chain_that_is_let_through_is_migrated(name):
    def text(length, module="old"):
        return f"import lib.{module}\n{CHAINS[name](length)}\n"

    longest = bisect(range(1, 4000), False, key=lambda length: is_too_deep(text(length)))
    assert longest >= 200
    assert_migrates(RULE, {"a.py": text(longest)}, {"a.py": text(longest, "new")})


@pytest.mark.parametrize(
    "text",
    [
        "x = [" + "-1.5 + f(a), " * 5000 + "]",
        "x = {" + "'a': lambda a, b: a + b,\n" * 5000 + "}",
        "def f():\n  if a: b\n  elif c: d\n  for e, g in h: i += 1\n" * 5000,
        "x = '" + "(a + " * 5000 + "'  # " + "(a + " * 5000,
        'x = f"""' + "if (a + {b}) {{ c * 'd; }}\n" * 5000 + '"""',
    ],
    ids=["table", "lambdas", "statements", "string and comment", "kernel"],
)
def test_length_is_not_depth(text):
    assert not is_too_deep(text)
