import pytest

from tests.kinds.name.support import check, rule

SHAPE = "struct Shape { virtual int @() const; int Twice() const { return 2 * @(); } };\n"


def follows(old, text, new="New", **options):
    """Each `@` is an edit of the member's name."""
    word = old.rpartition("::")[2]
    files = text if isinstance(text, dict) else {"main.cc": text}
    marked = {path: each.replace("@", f"«{word}→{new}»") for path, each in files.items()}
    check(rule(old, old.removesuffix(word) + new), marked, **options)


@pytest.mark.parametrize(
    "code",
    [
        "int f(A a, A* p, B b) { return a.@ + p->@ + b.n + b.a.@; }",
        "int f(std::vector<A> v, std::pair<B, A> p) { return v[0].@ + p.first.n + p.second.@; }",
        "int f(lib::Matrix m, std::smatch s) { return m.n + m.row().n + s.n; }",
        "struct C : A { int f(int n) { return n + this->@ + A::@; } int g() { return @; } };",
        "A a{.@ = 1}; B b = {.n = 1, .a = {.@ = 2}}; A f() { return {.@ = 1}; } A all[] = {{.@ = 1}};",
        "void g(A); void h(B); void f() { g({.@ = 1}); h({.n = 1}); }",
        "int i = offsetof(A, @) + offsetof(B, n); auto p = &A::@; auto q = &B::n;",
        "#define GET(o, m) (o).m\nint f(A a, B b) { return GET(a, @) + GET(b, n); }",
        "#define SIZE(type, m) sizeof(type::m)\nint i = SIZE(A, @) + SIZE(B, n);",
        "#define N(o) (o).@\nint f(A a) { return N(a); }",
        "#define OWN @\nstruct C : A { int f() { return OWN; } };",
        "#define NAME(x) #x\nconst char* s = NAME(n);",
        "template <class T> int f(T t) { return t.@; } int i = f(A());",
        "template <class T> int f(T t) { return t.n; } int i = f(B());",
        "template <class T> struct C : T { int f() { return this->@; } }; C<A> c;",
        "struct C : A {}; TEST_F(C, n) { @ = 1; }",
        "int f(A a) { return a.*(&A::@); }",
    ],
)
def test_a_field_follows_by_the_type_of_its_object(code):
    follows("A::n", "struct A { int @; };\nstruct B { int n; A a; };\n" + code)


@pytest.mark.parametrize(
    "code",
    [
        "template <class T> int f(T t) { return t.n; } ⚠member-access",
        "template <class T> int f(T t) { return t.n; } int i = f(A()) + f(B()); ⚠ambiguous",
        "#define N(o) (o).n ⚠ambiguous\nint f(A a, B b) { return N(a) + N(b); }",
        "int f(lib::Box<A> box) { return box->n; } ⚠member-access",
        "int f() { return unknown().n; } ⚠member-access",
        "#define GET(o, m) o.m + m##_size\nint f(A a) { return GET(a, n); } ⚠token-paste",
        "CASE(Name) { n = 1; } ⚠unresolved",
    ],
)
def test_a_doubtful_use_holds_the_rest_back(code):
    follows("A::n", f"struct A {{ int @; }}; ⏸\nstruct B {{ int n; }};\n{code}")


@pytest.mark.parametrize(
    "code",
    [
        "struct S : Shape { int @() const; }; struct T : S { int @() const { return S::@(); } };",
        "struct S : Shape { int @() const; int Area(int); }; int S::@() const { return Area(1); }\n"
        "int S::Area(int) { return @(); }",
        "struct S : Shape { int Area(); }; int f(S s, Shape& t) { return s.Area() + t.@(); }",
        "int f() { struct S : Shape { int @() const override; } s; return s.@(); }",
        "template <class B> struct S : B { int @() const override; }; S<Shape> s;",
        "typedef void None; struct S : Shape { int @(None) const; };",
        "#define STUB(name) int name() const override;\nstruct S : Shape { STUB(@) };",
        "#define FIXED int @() const { return 1; }\nstruct S : Shape { FIXED };",
        "struct M : Shape { MOCK_METHOD(int, @, (), (const)); };\n"
        "void f(testing::NiceMock<M> m) { EXPECT_CALL(m, @()).Times(1); }",
        "struct M : Shape { MOCK_CONST_METHOD0(@, int()); };",
        "struct S : Shape { int f(int New) { return «Area→this->New»() + New; } };",
        "struct Other { virtual int Area() const; }; struct S : Other { int Area() const override; };",
        "Shape Make(); struct S : decltype(Make()) { int @() const; };",
        "struct O {}; Shape Make(); struct S : O, public decltype(Make()) { int @() const; };",
    ],
)
def test_overrides_follow(code):
    follows("Shape::Area", SHAPE + code)


@pytest.mark.parametrize(
    "code",
    [
        "struct O { virtual int Area() const; }; struct S : Shape, O { int Area() const; }; ⚠definition",
        "template <class B> struct S : B { int Area() const override; }; ⚠unresolved",
        "struct S : decltype(Unknown()) { int Area() const override; }; ⚠unresolved",
        "typedef int Getter() const; struct S : Shape { Getter Area; }; ⚠unresolved",
    ],
)
def test_an_override_that_may_be_anothers_too_is_a_finding(code):
    follows("Shape::Area", SHAPE + code + " ⏸")


@pytest.mark.parametrize(
    ("old", "code"),
    [
        ("S::f", "struct B { virtual int f(); }; struct S : B { int @(); }; ⚠definition"),
        ("S::f", "struct B { virtual int New(); }; struct S : B { int @(); }; ⚠definition"),
        ("S::f", "struct S : lib::B { int @() override; }; ⚠definition"),
        ("B::f", "struct B { virtual int @(); }; struct S : B { int New(); }; ⚠name-clash"),
        (
            "A::f",
            "struct A { int @; }; struct B { int New; }; struct S : A, B {}; int i = S().New; ⚠name-clash",
        ),
    ],
)
def test_a_rename_that_would_change_the_hierarchy_is_held_back(old, code):
    follows(old, code.replace("@", "f"))


@pytest.mark.parametrize(
    ("in_base", "in_derived"),
    [("unsigned long", "long unsigned int"), ("signed", "int"), ("short", "signed short int")],
)
def test_an_override_may_spell_a_number_otherwise(in_base, in_derived):
    follows("B::f", f"struct B {{ virtual int @({in_base}); }}; struct S : B {{ int @({in_derived}); }};")


def test_a_function_parameter_may_be_a_pointer_in_the_override():
    follows("B::f", "struct B { virtual int @(void(int)); }; struct S : B { int @(void (*)(int)); };")


@pytest.mark.parametrize("field", ["int @", "std::vector<int> @", "Plain @", "Plain* @"])
def test_a_call_is_no_use_of_a_field_that_cannot_be_called(field):
    follows(
        "A::n",
        f"struct Plain {{ int n(int); }}; struct A {{ {field}; }};\nint f() {{ return unknown().n(1); }}",
    )


@pytest.mark.parametrize("field", ["int (*@)(int)", "std::function<int(int)> @", "G @", "lib::Any @"])
def test_a_call_may_be_one_of_a_field(field):
    classes = (
        f"struct F {{ int operator()(int); }}; struct G : F {{ int n(int); }}; struct A {{ {field}; }}; ⏸\n"
    )
    follows("A::n", classes + "int f() { return unknown().n(1); } ⚠member-access")


def test_only_a_range_for_over_its_class_needs_begin():
    bag = "struct Bag { int* @(); int* end(); };\nvoid f(Bag bag, std::vector<int> v) { for (int i : v) {} "
    follows("Bag::begin", bag + "}")
    follows(
        "Bag::begin", bag.replace("@", "begin").replace("\n", " ⚠implicit-use\n") + "for (int i : bag) {} }"
    )


def test_a_member_that_only_hides_another_is_renamed_alone():
    follows("S::f", "struct B { int f(); }; struct S : B { int @(); }; int i = S().@() + S().B::f();")


def test_a_member_hides_that_of_a_virtual_base_on_every_path():
    classes = "struct A { int @; }; struct B : virtual A {}; struct C : virtual A { int n; };\n"
    follows("A::n", classes + "struct D : B, C {}; int i = D().n + B().@;")


def test_the_overloads_of_a_base_stay():
    follows("S::f", "struct B { int f(int); }; struct S : B { using B::f; int @() { return f(1) + @(); } };")


def test_a_name_that_only_one_class_has_needs_no_type():
    code = "struct A { int @; A* operator->*(int); };\nint f(A a) { return (a->*1)->@; }"
    follows("A::weight", "#include <vector>\n" + code)
    follows("A::weight", "#include <lib.h>\n" + code.replace(">@; }", ">weight; } ⚠member-access ⏸"))


def test_no_generated_class_derives_from_a_final_one():
    code = 'namespace n { struct A final { int @(); }; }\n#include "made.h"\nint f(n::B b) { return b.f(); }'
    follows("n::A::f", code)
    follows("n::A::f", code.replace(" final", "") + " ⚠member-access ⏸")


@pytest.mark.parametrize(
    ("old", "code"),
    [
        ("T::n", "typedef struct { int @; } T; struct U { int n; }; int f(T t) { return t.@; }"),
        ("T::n", "struct T { struct { int n; } in; int @; }; int f(struct T* t) { return t->in.n + t->@; }"),
        ("T::n", "struct T { union { int @; int m; }; }; int f(struct T* t) { return t->@; }"),
        ("T::n", "#define stat _stati64\nstruct T { int @; }; int f() { struct stat s; return s.n; }"),
        ("T::n", "#define FIELDS int @;\nstruct T { FIELDS }; int f(struct T* t) { return t->@; }"),
        ("T::n", "#define FIELD(name) int name;\nstruct T { FIELD(@) }; struct T t = {.@ = 1};"),
        (
            "T::n",
            "#define OUTER(p, type, m) ((type*)((char*)p - offsetof(type, m)))\n"
            "struct T { int @; }; int f(int* p) { return OUTER(p, struct T, @)->@; }",
        ),
    ],
)
def test_the_fields_of_c(old, code):
    follows(old, {"main.c": code})


def test_a_macro_that_gives_several_classes_the_field_is_a_finding():
    follows("T::n", "#define FIELDS int n; ⚠ambiguous\nstruct T { FIELDS }; struct U { FIELDS };")


def test_an_annotation_and_a_default_see_a_member_further_down():
    code = "int mu; class A { void f(int i = sizeof(@)) REQUIRES(@); int a[2] GUARDED_BY(@); int @; };"
    follows("A::mu", code)


def test_a_member_of_a_file_that_the_class_includes():
    files = {"a.h": 'struct A {\n#include "a.inl"\n};', "a.inl": "int @(); int g() { return @(); }"}
    follows("A::f", files | {"main.cc": '#include "a.h"\nint i = A().@();'})


def test_an_enumerator_of_a_list():
    code = """
        #define OPS(X) X(Add) X(@)
        #define ITEM(name) name,
        #define CASE(name) case Op::name: return 1;
        enum class Op { OPS(ITEM) };
        int f(Op op = Op::@) { switch (op) { OPS(CASE) } }
        """
    follows("Op::Mul", code)


def test_a_member_of_a_library_needs_no_header():
    follows("at::Tensor::data", "int f(at::Tensor t, std::string s) { return t.@() + *s.data(); }")


def test_what_a_partial_run_left_behind_follows():
    follows("A::n", "struct A { int New; }; struct B { int n; }; int f(A a, B b) { return a.@ + b.n; }")


def test_a_member_of_a_fixture_hides_a_global():
    follows("n", "int @; struct F { int n; }; TEST_F(F, Name) { n = 1; } TEST(F, Other) { @ = 1; }")


@pytest.mark.parametrize(
    ("old", "code"),
    [
        ("f", "namespace a { struct S {}; int f(S); } int @(int); int i = f(a::S()) + @(1);"),
        ("a::f", "namespace a { struct S {}; int @(S); } int f(int); int i = @(a::S()) + f(1);"),
        ("a::f", "namespace a { struct S {}; int @(void (*)(S)); } void g(a::S); int i = @(g);"),
        ("a::f", "namespace a { struct S { friend int @(S) { return 1; } }; } int i = @(a::S());"),
        (
            "a::f",
            "namespace a { struct S {}; template <class T> int @(T*); } int g(a::S* s) { return @(s); }",
        ),
    ],
)
def test_a_call_goes_where_its_arguments_lead(old, code):
    follows(old, code)


def test_a_destructor_call_goes_by_its_object():
    follows("A", "struct @ {}; namespace n { struct A {}; } void f(@* p, n::A* q) { p->~@(); q->~A(); }")


@pytest.mark.parametrize(
    ("old", "code"),
    [
        (
            "E::k",
            "enum class E { @ }; struct S { using enum E; }; int f() { using enum E; return @ == S::@; }",
        ),
        ("A::B", "struct A { A() : p(new @) {} void* p; struct @ {}; };"),
        (
            "A::allocator_type",
            "struct A { using @ = int*; }; using V = std::vector<A>; V::allocator_type i; A::@ j;",
        ),
        ("A::k", "struct A { int @; }; enum E { k }; int i = E::k;"),
        (
            "a::v1::A::n",
            "namespace a { inline namespace v1 { struct A { int @; }; struct B { int n; }; } }\n"
            "int i = a::A().@ + a::B().n;",
        ),
        ("k", "typedef enum { @ } E; int i = E::@;"),
        ("n::B", "namespace n { struct @ { @(int); }; } struct S : n::@ { using @::@; };"),
        (
            "B::n",
            "template <class T> struct B { int @; }; template <class T> struct S : B<T> {\n"
            "int f() { return this->B<T>::@; } };",
        ),
    ],
)
def test_names_that_a_class_or_enum_lends(old, code):
    follows(old, code)


def test_a_member_template_with_a_literal_argument_has_its_own_result():
    code = """
        struct Part { int «size→count»(); };
        struct Index { int size(); };
        struct Row { template <int N> Part head(Index); };
        int f(Row r, Index i) { return r.head<3>(i).«size→count»() + i.size(); }
    """
    check(rule("Part::size", "Part::count"), code)


def test_a_type_is_qualified_where_a_member_further_down_takes_its_name():
    code = "namespace n { struct Leaf; struct Node { «→n::»Leaf* first(); int «old→Leaf»; }; }"
    check(rule("n::Node::old", "n::Node::Leaf"), code)


def test_a_member_of_a_template_that_a_new_name_hides_is_not_qualified():
    code = """
        template <class T> struct Outer {
          static int count;
          struct Inner { int old; int f() { return count; } }; ⚠name-clash
        };
    """
    check(rule("Outer::Inner::old", "Outer::Inner::count"), code)


def test_a_derived_class_would_hide_a_method_of_its_name():
    code = """
        struct Base { void old(); }; ⚠name-clash
        struct Tree : Base {};
        void f(Tree t) { t.old(); }
    """
    check(rule("Base::old", "Base::Tree"), code)


@pytest.mark.parametrize(
    "members",
    [
        "int «old→depth»; void set(int depth) { «old→this->depth» = depth; }",
        "static int old; static void set(int depth) { old = depth; } ⚠name-clash",
        "typedef int old; void set(int depth) { old copy = depth; } ⚠name-clash",
    ],
)
def test_a_hidden_member_of_a_template_gets_no_bare_qualifier(members):
    check(rule("Guard::old", "Guard::depth"), f"template <int N> struct Guard {{ {members}\n}};")
