import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import parse_rules
from tests.harness import assert_marked

GONE = '[[rule]]\nkind = "name"\nfrom = "lib::Gone"\nmessage = "Write {braces} instead."\n'


def test_a_name_is_reported_however_it_is_spelled():
    plan = assert_marked(
        GONE,
        """
        // lib::Gone
        namespace l = lib;
        l::Gone a; ⚠name-reported
        namespace lib { Gone b; } ⚠name-reported
        #define MAKE lib::Gone() ⚠name-reported
        namespace other { struct Gone {}; Gone c; }
        const char* d = "lib::Gone";
        """,
    )
    assert {finding.message for finding in plan.findings} == {"Write {braces} instead."}


def test_a_doubtful_name_says_so():
    plan = assert_marked(GONE, "#define JOIN(x) lib::Gone##x ⚠name-reported\n")
    assert plan.findings[0].message == "This may be lib::Gone. Write {braces} instead."


def test_a_reported_definition_stays_and_holds_nothing_back():
    rename = '[[rule]]\nkind = "name"\nfrom = "lib::Old"\nto = "lib::New"\n'
    assert_marked(
        GONE + rename,
        """
        namespace lib {
        struct «Old→New» {};
        struct Gone : «Old→New» {}; ⚠name-reported
        }
        """,
    )


def test_a_rule_that_rewrites_the_name_settles_the_finding():
    assert_marked(
        GONE + '[[rule]]\nkind = "pattern"\nfrom = "lib::Gone($X)"\nto = "Keep($X)"\n',
        """
        int a = «lib::Gone→Keep»(1);
        int b = «lib::Gone→Keep»(lib::Gone()); ⚠name-reported
        """,
    )


def test_a_header_is_reported_unless_a_narrower_rule_has_a_successor():
    plan = assert_marked(
        """
        rule = [
          { kind = "include", from = "lib/", message = "It is gone." },
          { kind = "include", from = "lib/a.h", to = "core/a.h" },
        ]
        """,
        """
        #include <«lib→core»/a.h>
        #include <lib/b.h> ⚠include-reported
        #include <library/b.h>
        """,
    )
    assert plan.findings[0].message == "It is gone."


def test_a_rule_adds_several_headers():
    assert_marked(
        '[[rule]]\nkind = "name"\nfrom = "Old"\nto = "lib::New"\n'
        'include = ["<lib/a.h>", "<lib/b.h>", "<lib/c.h>"]',
        "«→#include <lib/a.h>\n»#include <lib/b.h>\n«→#include <lib/c.h>\n»\n«Old→lib::New» x;\n",
    )


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ('kind = "name", message = "m", to = "b"', "`to` has no effect"),
        ('kind = "name", message = "m", include = "b.h"', "`include` has no effect"),
        ('kind = "name", message = ""', "`message` is empty"),
        ('kind = "include", message = "m", retire = true', "`retire` has no effect"),
    ],
)
def test_mistakes(keys, problem):
    with pytest.raises(UserError, match=problem):
        parse_rules(f'rule = [{{ from = "a", {keys} }}]')
