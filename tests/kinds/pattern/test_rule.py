import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_migrates
from tests.kinds.pattern.support import rule


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (rule("F($X", "G"), "never closed"),
        (rule("F($X)", "G($X]"), "closes nothing"),
        (rule("F($X)", "G($Y)"), r"uses \$Y.*captures: \$X"),
        (rule("F($$$X)", "G($X)"), r"uses \$X"),
        (rule("F($_)", "G($_)"), r"uses \$_"),
        (rule("F($$X)", "G()"), "no capture"),
        (rule("F($X)", "Get$X()"), "no capture"),
        (rule("F($$$X)", "$$$X + 1"), "outside a list"),
        (rule("$X", "F($X)"), "match everything"),
        (rule("", "F()"), "match everything"),
        (rule("a, b", "c"), "is a list"),
        (rule("F()"), "either"),
        (rule("F()", "G()", message="No."), "either"),
        (rule("F()", "F()"), "repeats"),
        (rule("F()", "G();"), "is an expression"),
        (rule("F()", ""), "is an expression"),
        (rule("F();", "G()"), "is a statement"),
        (rule("F()", "G() // why"), "comment"),
        (rule("F()", 'G("a)'), "does not end"),
        (rule("#include <a>", "G()"), "include kind"),
        (rule("F(" * 200 + ")" * 200, "G()"), "more than"),
        (rule("F(1 +)+", "G()"), "cannot be read"),
        (rule("A_$K()", "F($K)"), "end of a word"),
        (rule(": Base", "Other"), "drop a base class"),
        (rule("F($X)", "G($X)") + 'types = { Y = ["T"] }', "single capture"),
        (rule("F($X)", "G($X)") + 'types = { X = ["const T"] }', "no type pattern"),
        (rule("F($X)", "G($X)") + 'types = ["T"]', "must be a table"),
        (rule("F()", "G()", include="lib/"), "names a folder"),
        (rule("F()", message="No.", include="a.h"), "no effect"),
    ],
)
def test_bad_rules(text, problem):
    with pytest.raises(UserError, match=f"rules.toml: rule 1.*{problem}"):
        parse_rules(text)


@pytest.mark.parametrize(
    ("written", "wanted", "feeds"),
    [
        ("G<$A, $B>($$$C)", "G<$A, $B>($X, $Y)", True),
        ("G<$A, $B>($$$C)", "G<$A, $B, $C>($$$D)", False),
        ("1 + H(G($A))", "G($X)", True),
        ("G($A)", "G(H($X))", True),
        ("G($A, 1)", "G($X, 0)", False),
        ("$A.size()", "$C.size() == 0", True),
        ("$A.empty()", "$C.size() == 0", False),
        ("$A * 2", "G($X)", False),
        ("$A", "G($X)", False),
        ("$A", "G(H($X))", True),
        ("G($A)", "ns::G($X)", True),
        ("other::G($A)", "ns::G($X)", False),
        ("$A.G($B)", "G($X)", False),
        ("$A($B)", "G($X)", True),
    ],
)
def test_feeds(written, wanted, feeds):
    first, second = parse_rules(rule("F($A, $B, $$$C)", written) + rule(wanted, "Z()")).rules
    assert first.feeds(second) == feeds


def test_feeds_an_include_rule():
    move = '[[rule]]\nkind = "include"\nfrom = "old/"\nto = "new/"\n'
    stale, fresh, moving = parse_rules(
        rule("F()", "G()", include="old/a.h") + rule("H()", "G()", include="new/a.h") + move
    ).rules
    assert stale.feeds(moving)
    assert not fresh.feeds(moving)


def test_feeds_a_name_rule():
    move = '[[rule]]\nkind = "name"\nfrom = "lib::old"\nto = "lib::fresh"\n'
    stale, fresh, moving = parse_rules(rule("F()", "old::G()") + rule("H()", "a.old()") + move).rules
    assert stale.feeds(moving)
    assert not fresh.feeds(moving)


def test_dropped_argument_is_dropped_once():
    rules = rule("F<$A, $B, $C>()", "F<$A, $C>()") + rule("F<$A, $B>()", "F<$A>()")
    assert_migrates(rules, "int x = F<1, 2, 3>() + F<4, 5>();", "int x = F<1, 3>() + F<4>();")
