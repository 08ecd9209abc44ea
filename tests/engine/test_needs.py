"""An edit needs its new name to be in sight, whichever kind of rule writes it."""

import pytest

from tests.harness import assert_marked

LIBRARY = {
    "num.h": "#pragma once\nnamespace lib { namespace num { struct Half {}; } }\n",
    "short.h": '#pragma once\n#include "num.h"\nnamespace lib { using Half = num::Half; }\n',
}
pytestmark = pytest.mark.parametrize("kind", ["name", "pattern"])


def shorten(kind, more=""):
    return f'[[rule]]\nkind = "{kind}"\nfrom = "lib::num::Half"\nto = "lib::Half"\n{more}\n'


def test_each_file_that_lacks_the_header_has_one_finding(kind):
    files = {
        "sees.cc": '#include "short.h"\n«lib::num::Half→lib::Half» a;\n',
        "lacks.cc": '#include "num.h"\nlib::num::Half a; ⚠not-yet-declared\nlib::num::Half b, c;\n',
    }
    [finding] = assert_marked(shorten(kind), LIBRARY | files).findings
    assert "short.h" in finding.message and "1 more site" in finding.message


@pytest.mark.parametrize(
    "text",
    [
        '#include "num.h"\nlib::num::Half a; ⚠not-yet-declared\n#include "short.h"\n',
        '#include "num.h"\n#ifdef SHORT\n#include "short.h"\n#endif\nlib::num::Half a; ⚠not-yet-declared\n',
        '#ifdef SHORT\n#include "short.h"\n«lib::num::Half→lib::Half» a;\n#endif\n',
    ],
    ids=["later", "other-arm", "same-arm"],
)
def test_the_header_must_come_first_in_every_configuration(kind, text):
    assert_marked(shorten(kind), LIBRARY | {"main.cc": text})


def test_a_macro_body_needs_it_at_each_expansion(kind):
    sees = {"sees.cc": '#include "make.h"\n#include "short.h"\nMAKE(a);\n'}
    assert_marked(
        shorten(kind), LIBRARY | sees | {"make.h": "#define MAKE(x) «lib::num::Half→lib::Half» x\n"}
    )
    lacks = {
        "make.h": "#define MAKE(x) lib::num::Half x ⚠not-yet-declared\n",
        "lacks.cc": '#include "make.h"\n#include "num.h"\n#define TWO MAKE(a); MAKE(b)\nTWO;\n',
    }
    assert "lacks.cc:" in assert_marked(shorten(kind), LIBRARY | sees | lacks).findings[0].message


def test_the_rule_can_add_the_header(kind):
    text = '#include "num.h"\n«→#include "short.h"\n»\n«lib::num::Half→lib::Half» a;\n'
    assert_marked(shorten(kind, 'include = "short.h"'), LIBRARY | {"main.cc": text})


def test_a_library_out_of_sight_is_judged_by_its_listed_headers(kind):
    files = {
        "own.h": "#include <lib/all.h>\n",
        "sees.cc": '#include "own.h"\n«lib::num::Half→lib::Half» a;\n',
        "lacks.cc": "#include <lib/num.h>\nlib::num::Half a; ⚠not-yet-declared\n",
    }
    assert_marked(shorten(kind, 'declared-by = ["lib/short.h", "lib/all.h"]'), files)


def test_a_site_that_another_rule_rewrites_is_no_finding(kind):
    other = '[[rule]]\nkind = "pattern"\nfrom = "sizeof(lib::num::Half)"\nto = "2"\n'
    text = '#include "num.h"\nint a = «sizeof(lib::num::Half)→2»;\n'
    assert_marked([shorten(kind), other], LIBRARY | {"main.cc": text})
