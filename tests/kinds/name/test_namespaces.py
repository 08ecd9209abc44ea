import pytest

from tests.harness import assert_migrates
from tests.kinds.name.support import check, rule

NESTED = """
    namespace a {
    namespace b {
    int x;
    }  // namespace b
    }  // namespace a
    """

REOPENED = {
    "same-depth": (
        "c::d",
        NESTED,
        "namespace c {\nnamespace d {\nint x;\n}  // namespace d\n}  // namespace c\n",
    ),
    "shallower": ("c", NESTED, "namespace c {\nint x;\n}  // namespace c\n"),
    "into-its-parent": ("a", NESTED, "namespace a {\nint x;\n}  // namespace a\n"),
    "deeper": (
        "a::c::d",
        NESTED,
        (
            "namespace a {\nnamespace c {\nnamespace d {\n"
            "int x;\n}  // namespace d\n}  // namespace c\n}  // namespace a\n"
        ),
    ),
    "into-itself": (
        "a::b::v2",
        NESTED,
        (
            "namespace a {\nnamespace b {\nnamespace v2 {\n"
            "int x;\n}  // namespace v2\n}  // namespace b\n}  // namespace a\n"
        ),
    ),
    "joined": (
        "c",
        "namespace a::b::in {\nint x;\n}  // namespace a::b::in\n",
        "namespace c::in {\nint x;\n}  // namespace c::in\n",
    ),
    "one-line": (
        "c::d::e",
        "namespace a { namespace b { int x; } }",
        "namespace c { namespace d { namespace e { int x; } } }",
    ),
    "crlf": (
        "c::d::e",
        b"namespace a {\r\nnamespace b {\r\nint x;\r\n}\r\n}\r\n",
        b"namespace c {\r\nnamespace d {\r\nnamespace e {\r\nint x;\r\n}\r\n}\r\n}\r\n",
    ),
    "between-siblings": (
        "c",
        "namespace a {\nint p;\nnamespace b {\nint x;\n}  // namespace b\nint q;\n}  // namespace a\n",
        (
            "namespace a {\nint p;\n}  // namespace a\nnamespace c {\n"
            "int x;\n}  // namespace c\nnamespace a {\nint q;\n}  // namespace a\n"
        ),
    ),
    "inside-an-arm": (
        "c",
        "namespace a {\n#if X\nnamespace b {\nint x;\n}\n#endif\n}\n",
        "namespace a {\n#if X\n}\nnamespace c {\nint x;\n}\nnamespace a {\n#endif\n}\n",
    ),
    "attributes": (
        "c::d",
        "namespace a { int p; namespace [[deprecated]] b { int x; } }",
        "namespace a { int p; } namespace c { namespace [[deprecated]] d { int x; } }",
    ),
    "two-blocks": (
        "c",
        "namespace a {\nnamespace b {\nint x;\n}\nnamespace b {\nint y;\n}\n}\n",
        "namespace c {\nint x;\n}\nnamespace a {\n}\nnamespace c {\nint y;\n}\n",
    ),
}

LIBRARY = """
    int Size(); int Free();
    namespace a { int Help(); struct Base {}; namespace util { int Max(); } }
    namespace c { int Size(); namespace d { int Taken(); } }
    """
MOVED = "«namespace a::b→namespace c::d» { @ }"

INSIDE = {
    "lost-scope": "int x = «→a::»Help() + «→a::»util::Max() + Free();",
    "lost-base": "struct D : «→a::»Base { D() : «→a::»Base() {} };",
    "captured-by-the-new-scope": "int x = «→::»Size();",
    "own-names": "int Help(); int x = Help(); int f(int Base) { return Base + s.Size(); }",
    "nested-class-defined-outside": "struct O { class In; enum { Help }; }; class O::In { int x = Help; };",
    "itself": "int x; int y = «b→c::d»::x + «a::b→c::d»::x;",
}


@pytest.mark.parametrize(("new", "before", "after"), REOPENED.values(), ids=REOPENED)
def test_reopening(new, before, after):
    assert_migrates(rule("a::b", new), before, after)


@pytest.mark.parametrize("text", INSIDE.values(), ids=INSIDE)
def test_names_inside_keep_their_meaning(text):
    check(rule("a::b", "c::d"), MOVED.replace("@", text), LIBRARY)


@pytest.mark.parametrize(
    "text",
    [
        "namespace a::b { int Taken(); } ⚠name-clash",
        "namespace a::b { using namespace c::d; }",
        "namespace a::b { using c::d::Taken; }",
        "namespace a { namespace { namespace b { int x; } } } ⚠definition",
        "namespace a { int b::f() { return 0; } } ⚠definition",
        "int «a::b→c::d»::f() { return 0; }",
        MOVED.replace("@", "int f();") + "\nint «a::b→c::d»::f() { return «→a::»Help(); }",
        "#define HELP Help()\n" + MOVED.replace("@", "int x = HELP;") + " ⚠lost-scope ⏸",
    ],
)
def test_what_cannot_simply_move(text):
    check(rule("a::b", "c::d"), text, LIBRARY)


@pytest.mark.parametrize(
    "overload",
    [
        "namespace a { namespace { int Help(long); } }",
        "namespace a { namespace more { int Help(long); } using namespace more; }",
    ],
)
def test_no_qualifier_hides_an_overload(overload):
    check(
        rule("a::b", "c::d"), f"{overload}\n{MOVED.replace('@', 'int x = Help(1);')} ⚠lost-scope ⏸", LIBRARY
    )


OPERATORS = """
    namespace a { struct P {}; int operator+(P, P); int operator*(std::string, int); }
    namespace a { int operator""_k(unsigned long long); int operator""_s(const char*, size_t); }
    """


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ("auto add = &«→a::»operator+;", ""),
        ("int x = p + q, y = operator+(p, q), *z = 0, w = 10;", ""),
        ("int x = name * 2;", "⚠lost-scope ⏸"),
        ("int x = 3_k;", "⚠lost-scope ⏸"),
        ('int x = "a"_s;', "⚠lost-scope ⏸"),
    ],
)
def test_operators_of_the_namespace_that_is_left(text, finding):
    check(rule("a::b", "c::d"), f"{MOVED.replace('@', text)} {finding}", OPERATORS)


def test_one_expansion_of_a_macro_loses_a_name_that_changes_depth():
    text = """
        const int k = 1;
        namespace a { namespace b { const int k = 2; } }
        #define K k ⚠name-clash
        int x = K;
        namespace a { using namespace b; int y = K; }
        """
    check(rule("a::b", "c"), text)


def test_a_member_would_hide_a_library_s_name_in_the_new_namespace():
    text = """
        #include <zlib.h>
        namespace a { int deflate(); }
        namespace c { int x = deflate(); } ⚠name-clash
        """
    check(rule("a", "c"), text)


def test_an_alias_outside_the_paths_causes_no_qualifier():
    text = "namespace «a→c» { namespace «b→d» { int x; } }\nnamespace e { int y = d::x; } ⏸"
    library = "namespace a::b {}\nnamespace d = a::b;"
    check(rule("a::b", "c::d"), text, library)


def test_the_parameters_of_a_friend_that_moves_are_qualified():
    library = "namespace a { struct T {}; }\nnamespace «a::b→m» { int f(«→a::»T); }\n"
    check(rule("a::b", "m"), library + "namespace a { class C { friend int «b→m»::f(«→a::»T t); T own; }; }")
