import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_marked

RULES = """
[target]
macros = { VERSION = [300, 399], ARCH = [false, 750, 900], "*WITH_OTHER" = false, NEW_CHECK = true }
declarations = "namespace lib { struct Old; } namespace facade { using namespace lib; }"

[[rule]]
kind = "name"
from = "lib::Old"
to = "lib::New"

[[rule]]
kind = "name"
from = "OLD_CHECK"
to = "NEW_CHECK"

[[rule]]
kind = "pattern"
from = "Ceil($A, $B)"
to = "lib::ceil($A, $B)"
include = "<lib/ceil.h>"

[[rule]]
kind = "name"
from = "lib::Gone"
message = "Do without."

[[rule]]
kind = "include"
from = "lib/old.h"
to = "lib/new.h"
"""
STAYS, CHANGES = "lib::Old x;", "lib::«Old→New» x;"


@pytest.mark.parametrize(
    ("test", "first", "second"),
    [
        ("if VERSION >= 280", CHANGES, STAYS),
        ("if VERSION < 280 and defined(ANY)", STAYS, CHANGES),
        ("if VERSION >= 320", CHANGES, CHANGES),
        ("if VERSION >= 280 && ANY", CHANGES, CHANGES),
        ("if defined(ARCH) && ARCH < 700", STAYS, CHANGES),
        ("if ARCH < 700", CHANGES, CHANGES),
        ("ifdef APP_WITH_OTHER", STAYS, CHANGES),
        ("ifdef APP_WITH_OTHERS", CHANGES, CHANGES),
        ("ifndef NEW_CHECK // a shim", STAYS, CHANGES),
        ("ifdef ANY", CHANGES, CHANGES),
    ],
)
def test_only_arms_that_are_dead_for_every_value_stay(test, first, second):
    assert_marked(RULES, f"#{test}\n{first}\n#else\n{second}\n#endif\n")


def test_dead_arms_get_no_edit_or_finding_of_any_kind():
    assert_marked(
        RULES,
        """
        #if ANY
        lib::«Old→New» a;
        #elif VERSION > 200
        #include <lib/«old→new».h>
        lib::Gone b; ⚠name-reported
        #elif MORE
        #include <lib/old.h>
        #if ANY_OTHER
        #define TILES Ceil(1, 2)
        #endif
        #else
        lib::Gone c;
        #endif
        """,
    )


def test_the_projects_switches_count_where_they_follow_from_the_target():
    config = """
        #pragma once
        #define IS_MODERN (VERSION >= 280)
        #if VERSION >= 280
        #define HAS_NEW 1
        #else
        #define HAS_NEW 0
        #endif
        #define TUNABLE 1
        #if LOOP
        #define LOOP (LOOP + VERSION)
        #endif
        """
    uses = {"IS_MODERN": STAYS, "HAS_NEW": STAYS, "TUNABLE": CHANGES, "LOOP": CHANGES}
    main = '#include "config.h"\n' + "".join(f"#if !{name}\n{use}\n#endif\n" for name, use in uses.items())
    assert_marked(RULES, {"config.h": config, "main.cc": main})


def test_a_header_stays_if_only_dead_code_includes_it():
    assert_marked(
        RULES,
        {
            "main.cc": '#if VERSION < 200\n#include "old.h"\n#else\n#include "both.h"\n#endif\n',
            "old.h": f'#include "inner.h"\n#include "both.h"\n{STAYS}\n',
            "inner.h": f"{STAYS}\n",
            "both.h": f'#pragma once\n#include "both.h"\n{CHANGES}\n',
            "public.h": f"{CHANGES}\n",
        },
    )


def test_a_test_for_the_old_release_stays():
    assert_marked(RULES, "#if __has_include(<lib/old.h>) || defined(OLD_CHECK)\n#endif\n")


def test_a_shim_for_the_old_release_does_not_hold_the_rest():
    assert_marked(
        RULES,
        """
        #include <lib/all.h>
        #ifndef NEW_CHECK
        #define NEW_CHECK OLD_CHECK
        #endif
        #if VERSION < 100
        #define OLD_CHECK assert
        #endif
        void f() { «OLD_CHECK→NEW_CHECK»(1); }
        """,
    )


def test_a_flag_that_stands_in_for_the_old_name_holds_nothing_back():
    flags = "CXXFLAGS = -DOLD_CHECK=NEW_CHECK\n"
    assert_marked(RULES, {"Makefile": flags, "main.cc": "void f() { «OLD_CHECK→NEW_CHECK»(1); }\n"})


def test_the_projects_own_definitions_keep_their_uses():
    plan = assert_marked(
        RULES,
        {
            "own.h": """
                #ifndef OLD_CHECK
                #define OLD_CHECK(x) Verify(x)
                #endif
                inline int Ceil(int a, int b) { return (a + b - 1) / b; }
                """,
            "uses.cc": '#include "own.h"\nvoid f() { OLD_CHECK(Ceil(1, 2)); }\n',
            "other.cc": "#include <lib/all.h>\nvoid g() { «OLD_CHECK→NEW_CHECK»(1); }\n",
        },
    )
    assert sorted(plan.notes) == [
        "own.h:2 defines OLD_CHECK itself, so the uses of that stay.",
        "own.h:4 defines Ceil itself, so the uses of that stay.",
    ]


def test_a_definition_in_some_builds_is_a_doubt():
    assert_marked(
        RULES,
        """
        #if ARCH >= 900
        int Ceil(int a, int b);
        #endif
        int n = Ceil(1, 2); ⚠ambiguous
        """,
    )


def test_declarations_tell_lookup_of_a_library_that_is_not_there():
    marked = "#include <lib/all.h>\nfacade::«Old→New» a;\nusing namespace facade;\n«Old→New» b;\n"
    assert_marked(RULES, marked)


@pytest.mark.parametrize("is_guarded", [True, False])
def test_an_added_header_shares_the_condition_of_its_edits(is_guarded):
    added, use = "«→#include <lib/ceil.h>\n»", "int n = «Ceil→lib::ceil»(1, 2);\n"
    inside, outside = (added, "") if is_guarded else ("", added)
    head = f"#include <all.h>\n{outside}#ifdef GPU\n#include <lib/all.h>\n{inside}#endif\n"
    assert_marked(RULES, head + (f"#ifdef GPU\n{use}#endif\n" if is_guarded else use))


@pytest.mark.parametrize(
    ("target", "problem"),
    [
        ("3", "`target` must be a table"),
        ("{ macro = {} }", "Did you mean 'macros'"),
        ('{ macros = { V = "13" } }', "`V` must be a whole number"),
        ("{ macros = { V = [] } }", "`V` must be a whole number"),
        ('{ macros = { "V>1" = true } }', "is no macro's name"),
        ("{ declarations = 1 }", "`declarations` must be a string"),
    ],
)
def test_mistakes(target, problem):
    with pytest.raises(UserError, match=problem):
        parse_rules(f'target = {target}\nrule = [{{ kind = "name", from = "a", to = "b" }}]')
