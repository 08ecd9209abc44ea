"""Members that depend on C."""

import pytest

from tests.kinds.name.typed.support import assert_doubted, assert_follows


@pytest.mark.parametrize(
    "code",
    [
        "#define ARRAY(T) struct { T* items; int n; }\nARRAY(struct A) v; typedef ARRAY(struct B) W; "
        "int f(W w) { return v.n + v.items->@ + w.items->n; }",
    ],
)
def test_the_field_of_one_of_two_classes_follows(code):
    assert_follows(code, path="main.c")


@pytest.mark.parametrize(
    "code",
    [
        "int f(struct A* a, struct B* b) { typeof(*a) x; __auto_type y = b; __typeof__(b) z; "
        "return x.@ + y->n + z->n + ({ a; })->@; }",
        "#include <sys/queue.h>\nstruct S { struct A a; TAILQ_ENTRY(S) link; }; "
        "int f(struct S* s) { return s->link.tqe_next->a.@; }",
        "#include <sys/queue.h>\nstruct S { struct A a; TAILQ_ENTRY(S) link; }; TAILQ_HEAD(H, S); "
        "int f(struct H* h) { return h->tqh_first->a.@; }",
        "#define VEC(T) struct vec_##T { struct T* first; }\nVEC(A); "
        "int f(struct vec_A* h) { return h->first->@; }",
        "#define TWO 1, 2\nstruct S { int i, j; struct A a; }; struct T { int i; struct B b; struct A a; "
        "}; struct T s = {TWO, {.@ = 1}};",
    ],
)
def test_the_field_of_one_of_two_classes_is_left_to_a_person(code):
    assert_doubted(code, path="main.c")


@pytest.mark.parametrize("path", ["main.c", "main.cc"])
@pytest.mark.parametrize(
    "code",
    [
        "extern const struct A A[2]; int f(void) { return A[0].@; }",
        "struct A B(void); int f(struct B b) { return B().@ + b.n; }",
    ],
)
def test_a_variable_or_function_hides_the_tag_of_its_name(code, path):
    assert_follows(code, path=path)


def test_a_source_file_that_another_includes_lives_on_its_headers():
    files = {
        "a.h": "struct A { int @; }; struct B { int n; }; typedef struct A* Handle;\n",
        "main.c": '#include "a.h"\n#include "part.c"\n',
        "part.c": "static int f(Handle h) { return h->@; }\n",
    }
    assert_follows(files, "A::n")


def test_a_struct_for_which_a_header_may_have_a_dummy():
    files = {
        "a.h": "typedef struct A* Handle;\n#ifdef BROKEN\nstruct A { long dummy; };\n#endif\n",
        "main.c": '#include "a.h"\nstruct A { int @; };\nint f(Handle h) { return h->@; }\n',
    }
    assert_follows(files, "A::n")


def test_a_type_that_the_template_of_a_missing_header_names_is_no_librarys():
    files = {
        "api.h.in": "typedef struct Real Handle;\n",
        "main.c": '#include "api.h"\nstruct A { int @; }; struct B { int n; }; struct Real { struct A a; };\n'
        "int f(Handle* h) { return h->a.@; }\n",
    }
    assert_doubted(files, "A::n")


def test_a_field_of_a_struct_whose_head_cannot_be_parsed():
    code = "#if BITS != 8\nSorry, this takes 8-bit samples.\n#endif\ntypedef struct { int @; } A;\n"
    plan = assert_doubted(code + "int f(A* a) { return a->@; }\n", "A::n", "main.c")
    assert [finding.code for finding in plan.findings] == ["unparsed"]
