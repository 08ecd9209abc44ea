import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import load_rules, parse_rules, select_rules
from tests.harness import assert_migrates, write_files
from tests.kinds.name.support import rule

VARIABLE = '[[rule]]\nkind = "variable"\nfrom = "a"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[rule]", "is not valid TOML"),
        ("", "holds no rule"),
        ("version = 2", "reads `version = 1` only"),
        ('[rule]\nkind = "name"', "double brackets"),
        ('[[rule]]\nkind = "nmae"', "rule 1: unknown kind 'nmae'. Did you mean 'name'?"),
        (rule("a", "b", "retier = true"), "rule 1 (a): unknown key 'retier'. Did you mean 'retire'?"),
        (rule("a", "b", 'retire = "yes"'), "must be true or false"),
        (rule("a", "b") + rule("a", "c"), "rule 2 (a): an earlier rule has the same `from`"),
        (rule("a", "a"), "`to` repeats `from`"),
        (rule("a::", "b"), "`from` is 'a::', which is no C++ name"),
        (rule("a", "b<int>"), 'use kind = "pattern"'),
        (rule("a", "class"), "no C++ name"),
        (rule("a", "b\u00a0"), "no C++ name"),
        (VARIABLE, "`to` is missing"),
        (VARIABLE + 'to = "x::b"', "cannot name a variable"),
        (VARIABLE + 'to = "b"\ntypes = ["Box<int>"]', "no type pattern"),
        (VARIABLE + 'to = "b"\ntypes = ["const Box &"]', "no type pattern"),
    ],
)
def test_a_bad_file_is_refused_with_the_fix(text, message):
    with pytest.raises(UserError) as caught:
        parse_rules(text)
    assert str(caught.value).startswith("rules.toml")
    assert message in str(caught.value)


def test_extended_files_run_first_and_once(tmp_path):
    base, extending = rule("a", "b"), 'extend = ["base.toml"]\n'
    write_files(tmp_path, {"base.toml": base, "one.toml": extending, "two.toml": extending})
    loaded = load_rules(["one.toml", "two.toml"], tmp_path)
    assert [each.path.name for each in loaded] == ["base.toml", "one.toml", "two.toml"]


def test_a_circle_is_refused(tmp_path):
    write_files(tmp_path, {"one.toml": 'extend = ["two.toml"]', "two.toml": 'extend = ["one.toml"]'})
    with pytest.raises(UserError, match="extends itself"):
        load_rules(["one.toml"], tmp_path)


def test_an_unknown_id_is_refused():
    with pytest.raises(UserError, match="Did you mean 'dev-ctx'"):
        select_rules(load_rules(["paddle"]), ["devctx"])


def test_the_rules_of_a_file_match_the_original_text():
    assert_migrates(rule("a::A", "b::B") + rule("b::B", "c::C"), "a::A x; b::B y;", "b::B x; c::C y;")


def test_files_run_one_after_another():
    assert_migrates([rule("a::A", "b::B"), rule("b::B", "c::C")], "a::A x; b::B y;", "c::C x; c::C y;")


def test_paths_limit_a_rule():
    files = dict.fromkeys(["src/a.cc", "src/gen/b.cc", "c.cc"], "a::A x;")
    assert_migrates(
        rule("a::A", "b::B", 'paths = ["src/"]\nexclude = ["gen/"]'), files, {"src/a.cc": "b::B x;"}
    )
