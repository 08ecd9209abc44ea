"""Out-of-line definitions, bases, includes and macros put code in other scopes than its braces show.

In each case `@T` means `a::T`, `^T` means `::T`, and a plain `T` means neither.
"""

import re

import pytest

from tests.harness import assert_marked
from tests.kinds.name.support import rule

RIVALS = "#pragma once\nstruct ^T {};\nnamespace a { struct @T {}; struct S { int f(); }; int g(); }\n"

OUT_OF_LINE = [
    "namespace a { struct D; }\nstruct a::D : @T { @T t; };",
    "namespace a { template <class X> struct D; }\ntemplate <> struct a::D<^T> { @T t; };",
    "namespace a { template <class X> int h(@T); }\ntemplate <> int a::h<^T>(@T) { return 0; }",
    "namespace a { struct D { operator @T(); }; }\na::D::operator @T() { return @T(); }",
    "namespace a { extern int (*p)(); }\nint (*a::p)() = [] { return int(sizeof(@T)); };",
    "namespace a { extern int n; }\nint a::n = sizeof(@T), m = sizeof(^T);",
    "int a::g() try { return 0; } catch (@T&) { return 1; } catch (...) { return sizeof(@T); }\n^T t;",
    "#define NS a\nint NS::g() { return sizeof(@T); }",
    "#define REAL a\n#define NS REAL\nnamespace NS { @T t; }\nNS::@T u;",
    "#define CLASS a::S\nint CLASS::f() { return sizeof(@T); }",
]
INHERITED = [
    "template <class X> struct A { using T = int; };\ntemplate <class X> struct B : A<X> {};\n"
    "struct D : B<int> { T t; };",
    "template <class X> struct A { using T = int; };\ntemplate <class X> struct D : A<X> { int f(); };\n"
    "template <class X> int D<X>::f() { return sizeof(^T); }",
    "struct B : a::@T {};\nstruct D : B { int f(); };\nint D::f() { return sizeof(@T); }",
    "void h() { struct B { using T = int; }; struct C : B {}; struct D : C { T t; }; ^T t; }",
    "struct E { using T = int; void h(T); };\nstruct D { friend void E::h(T); ^T t; };",
    "void h() { if (using T = int; true) T t; else T u; ^T v; }",
]
IN_BODIES = [
    "#define DEFINE(name) int a::S::name() { return sizeof(@T); }\nDEFINE(f)",
    "#define DEFINE(C) int C::f() { return sizeof(@T); }\nDEFINE(a::S)",
    "#define DEFINE(C, n) int C::n() { return sizeof(@T); }\n#define OF_S(n) DEFINE(a::S, n)\nOF_S(f)",
    "#define EACH(X) X(f)\n#define DEFINE(name) int a::S::name() { return sizeof(@T); }\nEACH(DEFINE)",
    "namespace a { template <class X> void h(@T) {} }\n#define USE(X) template void a::h<X>(@T);\nUSE(int)",
    "namespace a { struct BoxImpl { @T f(); }; }\n"
    "#define DEFINE(C) auto a::C##Impl::f() -> @T {}\nDEFINE(Box)",
    "#define FILL(space) namespace space { @T t; }\nFILL(a)",
    "struct B { using T = int; };\n#define DERIVE(D, B) struct D : B { T t; };\nDERIVE(D, B)",
    "#define MAKE(space) space::@T()\nauto t = MAKE(a);",
    "#define IN_A(code) namespace a { code }\n#define SIZE sizeof(@T)\nIN_A(int n = SIZE;)",
]
UNDER_HEADS = [
    "#define METHOD(name) int a::S::name()\nMETHOD(f) { return sizeof(@T); }\n^T t;",
    "#define OWN(name) a::name\nint OWN(g)() { return sizeof(@T); }",
    "#define IN_S int a::S::\nIN_S f() { return sizeof(@T); }",
    "#define SPACE(name) namespace name\nSPACE(a) { @T t; }",
    "#define CAT(x, y) x##y\nnamespace ab { using a::@T; }\nnamespace CAT(a, b) { @T t; }",
    "struct B { using T = int; };\n#define DERIVE(name) struct name : B\nDERIVE(D) { T t; };",
    "struct B { using T = int; };\n#define BASES(base) : public base\nstruct D BASES(B) { T t; };",
    "#define CLASS(name) struct name\nCLASS(D) { using T = int; int f(); };\nint D::f() { return T(); }",
    "struct F { using T = int; };\n#define TEST_F(F, n) struct F##n : F { int run(); }; int F##n::run()\n"
    "TEST_F(F, x) { return T(); }",
]
IN_ARGUMENTS = [
    "#define IN(space, code) namespace space { code }\nIN(a, @T t;)\n^T t;",
    "#define IN_A(...) namespace a { __VA_ARGS__ }\nIN_A(@T t, u;)",
    "#define WITH(value) [] { using a::@T; return value; }()\nauto t = WITH(@T());\n^T u;",
    "#define THRICE(code) for (int T = 0; T < 3; ++T) { code; }\nvoid h(int n) { THRICE(n += T); }",
]
DECLARED_BY_MACROS = [
    "#define IMPORT using a::@T\nvoid h() { IMPORT; @T t; }\n^T t;",
    "#define IMPORT(space) using space::@T;\nvoid h() { IMPORT(a) @T t; }",
    "#define LOCAL typedef int T;\nvoid h() { LOCAL T t; }",
    "#define ALIAS(name) namespace name = a;\nALIAS(b)\nb::@T t;",
    "namespace b { namespace c { using a::@T; } }\n"
    "#define OPEN(n) using namespace n;\nnamespace b { OPEN(c) @T t; }",
    "struct B { typedef ::^T T; };\n#define TYPES using T = int;\nstruct D : B { TYPES };\nD::T t;",
    "#define IMPORT using a::@T;\n#define SIZE sizeof(@T)\nint h() { IMPORT return SIZE; }",
]
DECLARED_IN_HEADERS = [
    ("#define TYPES using T = int;\nstruct D { TYPES int f(); };", "int D::f() { return T(); }"),
    ("#define TYPES using T = int;\nstruct B { TYPES };", "struct D : B { T t; };\n^T t;"),
    ("#define IMPORT using a::@T;\nnamespace b { IMPORT }", "namespace b { @T t; }"),
    (
        "#define OPEN using namespace c;\nnamespace b { namespace c { using a::@T; } OPEN }",
        "namespace b { @T t; }",
    ),
]


def assert_each_is_renamed(files):
    for mark, scope in (("@", "a::"), ("^", "")):
        marked = {path: re.sub("[@^]", "", text.replace(f"{mark}T", "«T→Z»")) for path, text in files.items()}
        assert_marked(rule(f"{scope}T", f"{scope}Z"), marked)


@pytest.mark.parametrize("code", OUT_OF_LINE + IN_BODIES + UNDER_HEADS + IN_ARGUMENTS + DECLARED_BY_MACROS)
def test_a_name_means_what_it_does_once_macros_are_expanded(code):
    assert_each_is_renamed({"t.h": RIVALS, "main.cc": f'#include "t.h"\n{code}\n'})


@pytest.mark.parametrize("code", INHERITED)
def test_a_name_means_what_the_nearest_scope_declares(code):
    assert_each_is_renamed({"t.h": RIVALS, "main.cc": f'#include "t.h"\n{code}\n'})


@pytest.mark.parametrize(
    ("includer", "part"),
    [
        ('struct D {\n  using T = int;\n#include "part.inc"\n};', "T t;"),
        ('void h() {\n  using a::@T;\n#include "part.inc"\n}', "@T t;"),
        (
            'void h() {\n  using a::@T;\n#include "part.inc"\n}',
            "struct B { using T = int; };\nstruct D : B { T t; };",
        ),
    ],
)
def test_an_included_part_sees_the_scope_that_includes_it(includer, part):
    assert_each_is_renamed({"t.h": RIVALS, "part.inc": part, "main.cc": f'#include "t.h"\n{includer}\n'})


@pytest.mark.parametrize(
    "code",
    [
        "template <class> struct B { using T = int; };\ntemplate <> struct B<int> {};\n"
        "struct D : B<int> { T t; }; ⚠ambiguous",
        "template <class> struct B { int f(); };\ntemplate <class X> struct B<X*> { using T = int; };\n"
        "template <class X> int B<X>::f() { return sizeof(T); } ⚠ambiguous",
        "struct B { using T = int; };\ntemplate <class X> struct Mixin : X {};\n"
        "struct D : Mixin<B> { T t; }; ⚠ambiguous",
        "struct D : a::T { int n; };\nvoid h(D* d) { d->T::reset(); } ⚠member-access",
        "struct D { using T = int; operator T(); };\nint n = D().operator T(); ⚠member-access",
    ],
)
def test_a_name_that_a_class_may_hide_is_a_finding(code):
    header = RIVALS.replace("^T", "«T→Z»").replace("@", "")
    assert_marked(rule("T", "Z"), {"t.h": header, "main.cc": f'#include "t.h" ⏸\n{code}\n'})


@pytest.mark.parametrize(("header", "code"), DECLARED_IN_HEADERS)
def test_what_a_macro_declares_in_a_header_hides_outer_names(header, code):
    assert_each_is_renamed({"t.h": f"{RIVALS}{header}\n", "main.cc": f'#include "t.h"\n{code}\n'})


@pytest.mark.parametrize(
    "definition",
    [
        "#define IN_A(code) namespace a { code }\nIN_A(struct @T {};)",
        "#define FILL(space) namespace space { struct @T {}; }\nFILL(a)",
        "#define SPACE(name) namespace name\nSPACE(a) { struct @T {}; }",
    ],
)
def test_a_definition_is_in_the_scope_that_a_macro_puts_it_in(definition):
    assert_each_is_renamed({"main.cc": f"struct ^T {{}};\n{definition}\na::@T t;\n^T u;\n"})


@pytest.mark.parametrize(
    "code",
    [
        "#define DEFINE(C) int C::f() { return sizeof(T); } ⚠ambiguous\n"
        "struct R { int f(); };\nDEFINE(a::S) DEFINE(R)",
        "#ifdef FLAT\n#define IN(code) code\n#else\n#define IN(code) namespace a { code }\n#endif\n"
        "IN(T t;) ⚠ambiguous",
    ],
)
def test_a_name_that_macros_leave_in_doubt_is_a_finding(code):
    header = RIVALS.replace("@T", "«T→Z»").replace("^", "")
    assert_marked(rule("a::T", "a::Z"), {"t.h": header, "main.cc": f'#include "t.h" ⏸\n{code}\n'})


def test_a_new_name_is_qualified_where_the_scope_of_a_macro_hides_it():
    code = """
        struct «Old→New» {};
        namespace a { struct New {}; int g(); }
        #define DEFINE(name) int a::name()
        DEFINE(g) { return sizeof(«Old→::New»); }
    """
    assert_marked(rule("Old", "New"), code)


def test_a_member_is_qualified_where_the_local_of_a_macro_hides_it():
    code = """
        #define TWICE(x) ({ int New = x; New + x; })
        struct P { int «Old→New»; int g() { return TWICE(«Old→P::New»); } };
    """
    assert_marked(rule("P::Old", "P::New"), code)


def test_a_macro_is_read_at_each_of_its_many_uses():
    header = RIVALS.replace("@T", "«T→Z»").replace("^", "")
    header += "namespace b { struct T {}; }\n#define FILL(space) namespace space { extern T t; } ⚠ambiguous\n"
    files = {f"{number:02}.cc": '#include "t.h"\nFILL(b)\n' for number in range(40)}
    assert_marked(
        rule("a::T", "a::Z"), {"t.h": header + "⏸", **files, "last.cc": '#include "t.h"\nFILL(a)\n'}
    )


@pytest.mark.parametrize(
    ("opening", "code"),
    [
        ("namespace a {", "T t; ⚠unbalanced\n⏸"),
        ("namespace a {", "::a::«T→Z» t; a::«T→Z» u; ::T v;"),
        ('extern "C" {', "T t;"),
    ],
)
def test_a_name_between_includes_that_open_and_close_a_namespace_must_be_full(opening, code):
    files = {"t.h": RIVALS.replace("@T", "«T→Z»").replace("^", ""), "open.h": opening, "close.h": "}"}
    main = f'#include "t.h"\nT before;\n#include "open.h"\n{code}\n#include "close.h"\nT after;\n'
    assert_marked(rule("a::T", "a::Z"), {**files, "main.cc": main})


@pytest.mark.parametrize(
    ("rival", "user"),
    [
        (
            "namespace c { struct Old; } namespace a { using «Old→New» = c::Old; }",
            "namespace a { «Old→New»* p; }",
        ),
        ("namespace a { struct Base { struct Old; }; }", "namespace a { struct D : Base { Old* p; }; }"),
    ],
    ids=["alias", "member"],
)
def test_a_rival_in_one_header_counts_only_where_it_can_be_met(rival, user):
    files = {
        "old.h": "#pragma once\nnamespace a { struct «Old→New» {}; }\n",
        "rival.h": f"#pragma once\n{rival}\n",
        "apart.cc": '#include "old.h"\nnamespace a { «Old→New» x; }\n',
        "direct.cc": f'#include "rival.h"\n{user}\n',
        "late.h": f"#pragma once\n{user}\n",
        "both.cc": '#include "rival.h"\n#include "late.h"\n',
        **{f"other{number}.cc": '#include "old.h"\nnamespace a { «Old→New»* q; }\n' for number in range(40)},
    }
    assert_marked(rule("a::Old", "a::New"), files)


@pytest.mark.parametrize("apart", [False, True], ids=["one-file", "header"])
@pytest.mark.parametrize(
    ("way_in", "head"),
    [
        ("using namespace lib;", "File::Private"),
        ("using lib::File;", "File::Private"),
        ("namespace l = lib;", "l::File::Private"),
        ("typedef lib::File F;", "F::Private"),
    ],
)
def test_a_class_is_defined_under_any_name_of_its_owner(apart, way_in, head):
    declared = "namespace lib { class File { class Private; Private* d; int f(); }; }\n"
    defined = f"""{way_in}
        class {head} {{ friend class lib::File; struct Inner; public: int @; File* owner; }};
        struct {head}::Inner {{ int g(Private& p) {{ return p.@; }} int old; }};
        int lib::File::f() {{ return d->@; }}
    """.replace("@", "«old→fresh»")
    files = {"file.h": declared, "file.cc": '#include "file.h"\n' + defined} if apart else declared + defined
    assert_marked(rule("lib::File::Private::old", "lib::File::Private::fresh"), files)


@pytest.mark.parametrize(("name", "mark"), [("lib::File", "^"), ("lib::mp4::File", "@")])
def test_the_name_of_a_class_hides_that_of_its_base(name, mark):
    code = """
        namespace lib { struct ^ { ^(int); };
        namespace mp4 {
        struct @ : lib::^ {
          @(int a) : lib::^(a) {}
          @* self();
          struct Inner { @* owner; };
        };
        struct Derived : @ { Derived() : @(1) {} @* other; };
        @* @::self() { @* result = this; return result; }
        }}
    """
    assert_marked(
        rule(name, name.replace("File", "New")), re.sub(r"[@^]", "File", code.replace(mark, "«File→New»"))
    )


@pytest.mark.parametrize(
    "code",
    [
        "constexpr int @ = 1; template <int Old = @> int f() { return Old; }",
        "template <class> struct @; template <template <class> class Old = @> Old<int>* f();",
    ],
)
def test_the_default_of_a_template_parameter_does_not_see_it(code):
    assert_marked(rule("Old", "New"), code.replace("@", "«Old→New»"))


def test_a_rule_spells_an_inline_namespace_of_a_nested_head():
    code = "namespace a::inline b::«old→fresh» { int f(); } int x = a::b::«old→fresh»::f();"
    assert_marked(rule("a::b::old", "a::b::fresh"), code)


@pytest.mark.parametrize("name", ["Info::Old", "Old"])
def test_a_tag_in_a_struct_has_one_name_in_c_and_another_in_cpp(name):
    files = {
        "info.h": "struct Info { enum @ { kA } mode; };",
        "a.c": '#include "info.h"\nenum @ in_c;',
        "b.cc": '#include "info.h"\nInfo::@ in_cpp;',
    }
    marked = {path: text.replace("@", "«Old→New»") for path, text in files.items()}
    assert_marked(rule(name, name.replace("Old", "New")), marked)


def test_a_base_from_outside_does_not_pass_on_the_members_of_its_arguments():
    code = """
        #include <lib/facade.h>
        struct Table { typedef int Old; typedef int key; };
        struct Cursor : lib::facade<Table::key> { Old get(); }; ⚠unresolved
    """
    assert_marked(rule("Table::Old", "Table::New"), code)


def test_a_c_tag_inside_an_unnamed_union_belongs_to_the_file():
    code = """
        struct codec { union { struct reader { int «old→fresh»; } in; struct sink { int old; } out; } data; };
        int f(struct codec* c) { return c->data.in.«old→fresh» + c->data.out.old; }
    """
    assert_marked(rule("reader::old", "reader::fresh"), {"a.c": code})


@pytest.mark.parametrize(
    "code",
    [
        "namespace Utils {} namespace a { struct Box { struct @ { @(int); ~@(); @* next; }; }; }",
        "namespace Utils {} namespace a { struct Box { struct @; }; struct Box::@ { @(int); @* next; }; }",
    ],
)
def test_a_constructor_gets_no_qualifier_where_an_outer_scope_has_the_new_name(code):
    assert_marked(rule("a::Box::Old", "a::Box::Utils"), code.replace("@", "«Old→Utils»"))


def test_a_using_declaration_of_a_method_hides_no_class_from_its_tag():
    code = """
        struct «Old→New» { static int n; };
        struct Base { int Old(int); };
        struct Middle : Base { using Base::Old; int f(const struct «Old→New»& a) { return «Old→New»::n; } };
        struct Last : Middle { int g(struct «Old→New»* a); };
        """
    assert_marked(rule("Old", "New"), code)


@pytest.mark.parametrize("declaration", ["using namespace n;", "using n::«Old→New»;"])
def test_a_declaration_after_a_label(declaration):
    code = f"namespace n {{ int «Old→New»(); }}\nint f() {{ again: {declaration} return «Old→New»(); }}\n"
    assert_marked(rule("n::Old", "n::New"), code)


@pytest.mark.parametrize("part", ["table.h", "table.inc", "table.cc"])
@pytest.mark.parametrize("around", ["%s", "namespace {\n%s\n}"])
def test_a_using_directive_reaches_into_a_file_that_is_included_after_it(part, around):
    files = {
        "a.h": "#pragma once\nnamespace a { typedef char @; }\n",
        "other.h": "#pragma once\ntypedef long ^;\n",
        "main.cc": '#include "a.h"\nusing namespace a;\n' + around % f'#include "{part}"',
        part: "int size = sizeof(@);\n",
    }
    for old, mark in (("a::T", "@"), ("T", "^")):
        marked = {path: re.sub("[@^]", "T", text.replace(mark, "«T→Z»")) for path, text in files.items()}
        assert_marked(rule(old, old[:-1] + "Z"), marked)


def test_a_method_hides_no_type_before_its_parameters_end():
    code = """struct «frame→Frame» {};
struct Encoder {
  static void encode(const «frame→Frame» first);
  Encoder& frame(const «frame→Frame»& next) { return frame(next); }
};
"""
    assert_marked(rule("frame", "Frame"), code)
