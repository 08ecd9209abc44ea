import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.engine.applied_record import STATE_FILE
from tests.engine.support import findings, plan_for, rule, texts, tree_of
from tests.harness import as_files

SWAP = rule(r"f\((\w+),\s*(\w+)\)", "f($2, $1)")


def after(files, *passes, **options):
    tree = tree_of(files) if isinstance(files, str | dict) else files
    plan = plan_for(tree, *passes, **options)
    return tree.with_contents({path: result.after for path, result in plan.files.items()} | plan.state)


def edited(tree, text):
    return tree.with_contents(as_files(text))


def test_a_repeat_changes_nothing_and_says_why():
    first = plan_for("f(a, b);\n", SWAP)
    assert texts(first) == {"main.cc": "f(b, a);\n"}
    assert "once only" in first.notes[0]
    second = plan_for(after("f(a, b);\n", SWAP), SWAP)
    assert (texts(second), findings(second), second.state) == ({}, [], {})
    assert "main.cc were migrated by an earlier run" in second.notes[0]


def test_nothing_is_recorded_where_the_output_does_not_match():
    plan = plan_for("old();\n", rule("old", "fresh"))
    assert (plan.state, plan.notes) == ({}, [])


def test_the_guard_outlasts_formatting_and_other_edits():
    tree = edited(after("f(a, b);\n", SWAP), "int more;\nf(b,\n  a);\n")
    assert texts(plan_for(tree, [rule("x", "y"), rule(SWAP.id, "f($2, $1)", id="renamed")])) == {}


def test_new_code_is_migrated_once():
    tree = edited(after("f(a, b);\n", SWAP), {"main.cc": "f(b, a);\nf(c, d);\n", "new.cc": "f(b, a);\n"})
    assert texts(plan_for(tree, SWAP)) == {"main.cc": "f(b, a);\nf(d, c);\n", "new.cc": "f(a, b);\n"}
    assert texts(plan_for(after(tree, SWAP), SWAP)) == {}


def test_a_file_that_was_put_back_is_migrated_again():
    original = "f(a, b);\nf(b, a);\n"
    tree = edited(after(original, SWAP), original)
    assert texts(plan_for(tree, SWAP)) == {"main.cc": "f(b, a);\nf(a, b);\n"}


def test_an_edited_site_is_in_doubt():
    tree = after("f(a, b);\nf(c, d);\n", SWAP)
    plan = plan_for(edited(tree, "f(b, a);\nf(d, e);\n"), SWAP)
    assert (texts(plan), findings(plan)) == ({}, ["main.cc:2 maybe-migrated"])
    assert findings(plan_for(edited(tree, "f(b, a);\nf(d, e);  // kpsmigrate: skip\n"), SWAP)) == []


def test_a_declined_site_can_be_migrated_later():
    tree = after("f(a, b);\nf(c, d);\n", SWAP, review=lambda changes, _: changes[0].offset == 0)
    assert texts(plan_for(tree, SWAP)) == {"main.cc": "f(b, a);\nf(d, c);\n"}


def test_a_later_file_may_feed_an_earlier_one():
    passes = rule("two", "three"), rule("one", "two")
    tree = after("one();\n", *passes)
    assert (tree.read("main.cc"), texts(plan_for(tree, *passes))) == (b"two();\n", {})


@pytest.mark.parametrize(
    "record", ["", "[]", '{"version": 2, "rules": {}}', '{"version": 1, "rules": {"a": 1}}']
)
def test_a_damaged_record_stops_the_run(record):
    with pytest.raises(UserError, match=r"applied\.json: is damaged"):
        plan_for({"a.cc": "f(a, b);\n", STATE_FILE: record}, SWAP)
