import pytest

from tests.harness import assert_marked
from tests.kinds.pattern.support import rule

TYPES = 'types = { X = ["lib::Tensor"] }\n'
DATA = rule("$X.data()", "$X.pointer()") + TYPES
LIBRARY = "namespace lib { struct Tensor { Tensor copy(); int* data(); }; }\nstruct Text { char* data(); };\n"


@pytest.mark.parametrize(
    "code",
    [
        "void f(lib::Tensor t, Text s) { t.«data→pointer»(); s.data(); }",
        "using namespace lib; void f(Tensor* t) { auto u = t->copy(); u.«data→pointer»(); }",
        "#define GET(x) x.«data→pointer»()\nvoid f(lib::Tensor t) { GET(t); }",
        "void f() { Unknown().data(); } ⚠pattern-unknown-type",
    ],
)
def test_the_type_decides(code):
    assert_marked(DATA, LIBRARY + code)


def test_a_typed_rule_is_narrower():
    code = "void f(lib::Tensor t, Text s) { t.«data→pointer»(); s.«data→begin»(); }"
    assert_marked(rule("$X.data()", "$X.begin()") + DATA, LIBRARY + code)


def test_reports_follow_types():
    code = "void f(lib::Tensor t, Text s) {\n  t.data(); ⚠pattern-reported\n  s.data();\n}"
    assert_marked(rule("$X.data()", message="Gone.") + TYPES, LIBRARY + code)


def test_a_family_of_macros():
    rules = rule("FOR_$KIND($$$A, $X.type(), $$$B)", "FOR_$KIND($$$A, $X.kind(), $$$B)") + TYPES + DATA
    code = """
void f(lib::Tensor t, Text s) {
  FOR_FLOATS(
      t.«type→kind»(), "f", [&] {  // one
#pragma unroll
        for (int i = 0; i < 2; ++i) Run<<<1, 2>>>(t.«data→pointer»());
      });
  FOR_ALL_AND(kHalf,
              t.«type→kind»(),
              "g", [&] { Run(); });
  FOR_FLOATS(s.type(), "h");
  BEFORE_FOR_ALL(t.type());
}
"""
    assert_marked(rules, LIBRARY + code)


def test_before_an_arrow_the_pointee_counts():
    code = "void f(std::optional<lib::Tensor> t, std::unique_ptr<Text> s) { t->«data→pointer»(); s->data(); }"
    assert_marked(rule("$X->data()", "$X->pointer()") + TYPES, LIBRARY + code)


def test_doubts_about_one_object_are_one_finding():
    rules = rule("$X.data().size()", "$X.numel()") + TYPES + DATA
    assert_marked(rules, LIBRARY + "void f() { Unknown().data().size(); } ⚠pattern-unknown-type")


def test_a_doubt_inside_a_capture_is_a_finding_of_its_own():
    rules = rule("$X.data().size()", "$X.numel()") + TYPES + DATA
    code = (
        "void f() { Unknown( ⚠pattern-unknown-type\n Other().data()).data().size(); } ⚠pattern-unknown-type"
    )
    assert_marked(rules, LIBRARY + code)
