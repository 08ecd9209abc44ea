from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.learn.alignment import Alignment
from kpsmigrate.learn.learning import learn_rules
from kpsmigrate.learn.outcome import reproduction
from kpsmigrate.learn.printing import rule_file_text
from kpsmigrate.learn.sources.patches import patch_examples
from kpsmigrate.learn.tokens import Tokens
from kpsmigrate.workspace.project import Project
from tests.harness import assert_migrates
from tests.learn.support import in_function, learned_text

REWRITES = [
    ("old::Add({0}, {1})", "fresh::Add({0}, {1})"),
    ("Copy({0}, {1})", "Transfer({1}, {0})"),
    ("Scale<float, 1>({0}, {1})", "Scale<float>({0}, {1})"),
    ("{0}.length({1})", "{0}.extent({1})"),
]
OPERANDS = st.lists(
    st.sampled_from(["a", "b[1]", "c->d", "e(f, g)", "h.i", "j"]), min_size=2, max_size=2, unique=True
)
PLACES = st.sampled_from(["{};", "x = {};", "if (y && {}) z();", "Use(1, {});", "return {} + 2;"])
SITES = st.lists(st.tuples(PLACES, OPERANDS), min_size=2, max_size=4)
PIECES = [
    "a",
    "b",
    "N::X",
    "M::X",
    "F(",
    "G(",
    ")",
    ",",
    ";",
    "{",
    "}",
    "<",
    ">",
    ".",
    "->",
    "new",
    "*",
    "=",
    "1",
    '"s"',
]
PIECES += [
    "namespace",
    "int",
    "[",
    "]",
    "::",
    "!",
    "/*",
    "*/",
    "?",
    ":",
    "#define",
    "#if",
    '#include "a.h"',
    "template",
    "$",
]
SOUP = st.lists(st.sampled_from(PIECES), max_size=14)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.sampled_from(REWRITES), SITES), min_size=1, max_size=3, unique_by=lambda each: each[0]
    )
)
def test_rules_carry_over_to_code_that_was_not_shown(migration):
    def code(side, sites_of):
        return in_function(
            *(
                place.format(rewrite[side].format(*operands))
                for rewrite, sites in migration
                for place, operands in sites_of(sites)
            )
        )

    rules = learned_text(*(code(side, lambda sites: sites) for side in (0, 1)))
    assert_migrates(rules, *(code(side, lambda _: [("w = {};", ["p[2]", "q"])]) for side in (0, 1)))


@given(SOUP, SOUP)
def test_the_differences_turn_the_old_tokens_into_the_new(old, new):
    alignment = Alignment(Tokens(" ".join(old)), Tokens(" ".join(new)))
    texts = list(alignment.old.texts)
    for old_first, old_end, new_first, new_end in reversed(alignment.differences):
        texts[old_first:old_end] = alignment.new.texts[new_first:new_end]
    assert texts == alignment.new.texts


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(" -+"), SOUP), min_size=1, max_size=5), SOUP)
def test_any_patch_gives_valid_rules_or_none(lines, heading):
    hunk = f"@@ -9,9 +9,9 @@ {' '.join(heading)}\n" + "".join(
        f"{mark}{' '.join(line)}\n" for mark, line in lines
    )
    with TemporaryDirectory() as folder:
        examples = patch_examples(Project(Path(folder)), (hunk * 2).encode(), "p", lambda pair: True)
        rules = learn_rules(examples, jobs=1).rules
        files = [parse_rules(rule_file_text("p", rules))] if rules else []
        outcome = reproduction(examples, files, 1)
    assert sum(len(file.rules) for file in files) == len(rules)
    assert outcome.changes >= outcome.reproduced >= 0
    assert rules or len(outcome.leftovers) == outcome.changes
