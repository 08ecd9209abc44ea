from hypothesis import given, settings
from hypothesis import strategies as st

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.base import Deletion
from kpsmigrate.kinds.loading import parse_rules
from tests.engine.support import findings, plan_for, rule, texts, tree_of


def test_edits_inside_captures_compose():
    plan = plan_for(
        "call(old, b);\n", [rule(r"call\((\w+), (\w+)\)", "run($2, $1, $1)"), rule("old", "fresh")]
    )
    assert texts(plan) == {"main.cc": "run(b, fresh, fresh);\n"}


def test_rules_that_collide_are_both_findings():
    plan = plan_for("old();\nother();\n", [rule("old", "a", id="a"), rule("old", "b"), rule("other", "c")])
    assert (texts(plan), findings(plan)) == ({"main.cc": "old();\nc();\n"}, ["main.cc:1 overlap"] * 2)


def test_findings_of_a_later_pass_are_placed_in_the_original():
    assert findings(plan_for("a();\nold();\n", rule("a", "\n\na"), rule("old"))) == ["main.cc:2 reported"]


def test_a_header_that_review_keeps_has_its_accepted_edits():
    rules = parse_rules('[[rule]]\nkind = "include"\nfrom = "old/"\nto = "new/"\nretire = true\n')
    tree = tree_of({"old/a.h": '#include "old/b.h"\n', "old/b.h": "", "new/a.h": "", "new/b.h": ""})
    assert texts(plan_migration(tree, [rules], review=lambda *_: True)) == {"old/a.h": None, "old/b.h": None}
    plan = plan_migration(tree, [rules], review=lambda group, _: not isinstance(group[0], Deletion))
    assert texts(plan) == {"old/a.h": '#include "new/b.h"\n'}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(
        st.sampled_from([*"(){}[];,#\\\"' \n", "old(x)", "//", "/*", "*/", "define ", "kpsmigrate: skip"])
    )
)
def test_any_text_is_planned_and_only_matches_change(pieces):
    text = "".join(pieces)
    plan = plan_for({"a.cc": text.encode()}, rule(r"old\(x\)", "x.fresh()"))
    assert texts(plan).get("a.cc", text).replace("x.fresh()", "old(x)") == text
