"""Rules that share an id are still separate rules."""

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from tests.engine.support import tree_of
from tests.harness import assert_marked
from tests.python.support import rule

CALLS = "".join(rule("pattern", f"{c}($X)", f"{c}2($X)", f"id = 'calls'\ninclude = '{c}.h'") for c in "ab")


def test_each_adds_its_own_header():
    files = {f"{c}.cc": f'«→#include "{c}.h"\n»int i = «{c}→{c}2»(1);\n' for c in "ab"}
    assert [edit.rule for edit in assert_marked(CALLS, files).edits] == ["calls"] * 4


def test_one_skip_comment_exempts_them_all():
    assert_marked(CALLS, "int i = a(1) + b(2);  // kpsmigrate: skip[calls]\n")


def test_findings_and_reviews_show_the_id_as_given():
    rules = parse_rules(CALLS + rule("pattern", "c($X)", "0", "id = 'calls'"))
    asked = []
    tree = tree_of("int i = b(1) + c(j++);\n")
    plan = plan_migration(tree, [rules], review=lambda group, _: asked.append(group[0].rule))
    assert (asked, [finding.rule for finding in plan.findings]) == (["calls"], ["calls"])


def test_each_keeps_its_kind_in_embedded_code():
    assert_marked(
        rule("variable", "n", "size") + rule("name", "old", "fresh", "id = 'n'"),
        {
            "app.py": """
                import cupy
                cupy.RawKernel("__global__ void «old→fresh»(int «n→size») {}", "«old→fresh»")
                cupy.RawKernel(f"__global__ void g(int n) {{ {body}; }}", "g") ⚠placeholder
            """
        },
    )
