from textwrap import dedent

import pytest

from kpsmigrate.cpp.syntax.outline import may_have_using_declaration, outline
from kpsmigrate.editing.snippets import snippet


def units(code):
    """Each on one line, around the word `here`."""
    code = dedent(code).lstrip()
    return [
        " ".join(code[start:end].split()) for start, end, *_ in outline(snippet(code), [code.index("here")])
    ]


def test_only_the_wanted_statement_and_the_one_before_it_are_opened():
    code = """
        void f() {
          a();
        }
        void g() {
          b();
        }
        void h() {
          if (c) {
            here();
          } else {
            d(); e();
          }
        }
    """
    assert units(code) == [
        *("void f() { a(); }", "void g() {", "b();", "}"),
        *("void h() {", "if (c) {", "here();", "} else {", "d(); e();", "}", "}"),
    ]


@pytest.mark.parametrize("head", ["class API A final : B<int(1)> {", "typedef struct {"])
def test_a_class_is_opened(head):
    assert units(f"{head}\n  int here;\n}} x;\n") == [head, "int here;", "} x;"]
    assert units(f"{head}\n  int here;\n}} *x;\n") == [head, "int here;", "} *x;"]


@pytest.mark.parametrize("code", ["auto f = []() -> struct S {\n  here();\n};\n", "f([] {\n  here();\n});\n"])
def test_a_lambda_is_part_of_its_statement(code):
    assert units(code) == [" ".join(code.split())]


@pytest.mark.parametrize(
    ("code", "expected"),
    [("using a::b;", True), ("using namespace a;", True), ("template <class T> using A = B<T>;", False)],
)
def test_an_alias_is_no_using_declaration(code, expected):
    assert may_have_using_declaration(snippet(code), 0, len(code)) == expected
