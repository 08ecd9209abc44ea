import pytest

from tests.kinds.name.support import check, rule

RETIRE = rule("old::prim", "core::simd", "retire = true")
CORE = "namespace core { namespace simd { int Load(); } }\n"


@pytest.mark.parametrize(
    "text",
    [
        (
            "namespace old {\n«namespace prim = core::simd;  // shim\n"
            "→»}\nint x = «old::prim→core::simd»::Load();"
        ),
        "namespace old {\n«namespace prim { using namespace core::simd; }\n→»}\n",
        "«namespace o = old;\n→»int x = «o::prim→core::simd»::Load();",
        "namespace o = old;\nint x = «o::prim→core::simd»::Load() + o::Other();",
        "namespace p = «old::prim→core::simd»;\nint x = p::Load();",
        "«namespace p = old::prim;\n→»int x;",
        "namespace never_used = old;\nint x = «old::prim→core::simd»::Load();",
        "int x;\n«\nnamespace p = old::prim;\n→»",
    ],
)
def test_unused_aliases_go(text):
    check(RETIRE, CORE + text)


def test_a_shim_stays_for_a_file_outside_the_paths():
    files = {
        "shim.h": CORE + "namespace old { namespace prim = core::simd; }",
        "user.cc": '#include "shim.h"\nint x = old::prim::Load();',
    }
    check(RETIRE, files, paths=["shim.h"])


def test_a_using_declaration_and_a_macro_shim_go():
    rules = rule("old::T", "core::T", "retire = true") + rule("OLD", "NEW", "retire = true")
    text = (
        "#define NEW 1\n«#define OLD NEW\n→»namespace old { «using core::T; →»}\n"
        "«old::T→core::T» t{«OLD→NEW»};"
    )
    check(rules, text)
