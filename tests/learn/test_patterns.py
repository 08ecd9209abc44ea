import pytest

from tests.learn.support import in_function, learned, learned_from_statements


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("if ({0}.size() == 0 || z) {{}}", "if ({0}.empty() || z) {{}}", "$A.size() == 0 -> $A.empty()"),
        ("if (z && {0}.size() > 0) {{}}", "if (z && !{0}.empty()) {{}}", "$A.size() > 0 -> !$A.empty()"),
        (
            "{0}.reset(new Box({1}));",
            "{0} = std::make_unique<Box>({1});",
            "$A.reset(new $B($$$ARGS)) -> $A = std::make_unique<$B>($$$ARGS)",
        ),
        ("Copy({0}, {1});", "Copy({1}, {0});", "Copy($A, $B) -> Copy($B, $A)"),
        ("Copy({0}, {1});", "Transfer({1}, {0});", "Copy($A, $B) -> Transfer($B, $A)"),
        ("Fill({0}, {1});", "Fill({0}, {1}, true);", "Fill($A, $B) -> Fill($A, $B, true)"),
        ("Fill({0}, {1});", "Fill({0});", "Fill($A, $B) -> Fill($A)"),
        ("Fill({0}, true);", "Fill({0}, Mode::kOn);", "Fill($A, true) -> Fill($A, Mode::kOn)"),
        ("Fill({0}, {1});", "Fill(&{0}, {1});", "Fill($A, $B) -> Fill(&$A, $B)"),
        (
            "Load<T, 4, 1>({0}, {1});",
            "Load<T, 4>({0}, {1});",
            "Load<$A, $B, 1>($$$ARGS) -> Load<$A, $B>($$$ARGS)",
        ),
        (
            "return {0}->Get<T>({1}.At());",
            "return {1}.template Make<T>({0});",
            "$A->Get<$B>($C.At()) -> $C.template Make<$B>($A)",
        ),
        ("x = !IsGpu({0});", "x = !({0}.kind() == kGpu);", "IsGpu($A) -> $A.kind() == kGpu"),
        ("{0}.length({1});", "{0}.extent({1});", "$A.length($$$ARGS) -> $A.extent($$$ARGS)"),
        ("Use({0}, NULL);", "Use({0}, nullptr);", "NULL -> nullptr"),
        ("Pair<float> {1};", "Pair32 {1};", "Pair<float> -> Pair32"),
        ("Go([&] {{ Copy({0}, {1}); }});", "Go([&] {{ Copy({1}, {0}); }});", "Copy($A, $B) -> Copy($B, $A)"),
        (
            "Run<<<{0}, {1}>>>(p);",
            "Run<<<{0}, {1}, 0, Stream()>>>(p);",
            "Run<<<$A, $B>>>($$$ARGS) -> Run<<<$A, $B, 0, Stream()>>>($$$ARGS)",
        ),
    ],
)
def test_call_shapes_generalise(old, new, rule):
    pairs = [(old.format(*operands), new.format(*operands)) for operands in (("a", "b"), ("c[1].d", "e"))]
    assert learned_from_statements(*pairs) == [f"pattern: {rule}"]


def test_one_site_is_no_pattern():
    assert learned_from_statements(("Copy(a, b);", "Copy(b, a);")) == []


def test_a_pattern_that_the_examples_do_not_keep_to_is_dropped():
    assert (
        learned_from_statements(("Copy(a, b);", "Copy(b, a);"), ("Copy(c, d);", "Copy(d, c);"), "Copy(e, f);")
        == []
    )


def test_calls_of_several_lengths_share_a_rule():
    pairs = ("Log(0, a);", "Log(a);"), ("Log(0, b, c);", "Log(b, c);"), ("Log(0, d, e, f);", "Log(d, e, f);")
    assert learned_from_statements(*pairs) == ["pattern: Log(0, $$$ARGS) -> Log($$$ARGS)"]


def test_what_is_dropped_may_decide():
    pairs = [
        (f"Pair<{old}> {name};", f"{new} {name};")
        for old, new in (("float", "P32"), ("double", "P64"))
        for name in "ab"
    ]
    assert learned_from_statements(*pairs) == ["pattern: Pair<double> -> P64", "pattern: Pair<float> -> P32"]


def test_a_name_rule_applies_inside_the_captures():
    pairs = [(f"Copy(old::A({n}), b);", f"Copy(b, fresh::A({n}));") for n in "12"]
    assert learned_from_statements(*pairs, ("old::A(3);", "fresh::A(3);")) == [
        "name: old::A -> fresh::A",
        "pattern: Copy($A, $B) -> Copy($B, $A)",
    ]


def test_a_replacement_cannot_rely_on_a_local():
    code = "void F(Device& device) {{ Fill({0}a); Fill({0}b); }}\n"
    assert learned(code.format(""), code.format("device, ")) == []


def test_unwrapping_inside_one_call_only_is_not_taken_for_general():
    pairs = [(f"v.add(Task({n}));", f"v.add({n});") for n in "ab"]
    assert learned_from_statements(*pairs) == ["pattern: $A.add(Task($$$ARGS)) -> $A.add($$$ARGS)"]


def test_names_are_written_in_full():
    code = "namespace lib {{ bool IsGpu(int); void F() {{ Use({}); Use({}); }} }}\n"
    assert learned(code.format("IsGpu(a)", "IsGpu(b)"), code.format("a.gpu()", "b.gpu()")) == [
        "pattern: lib::IsGpu($A) -> $A.gpu()"
    ]


def test_a_rule_for_the_dot_holds_for_the_arrow():
    before = {"a.cc": in_function("a.length();", "b.length();"), "b.cc": in_function("p->length();")}
    assert learned(before, {"a.cc": in_function("a.extent();", "b.extent();")}) == [
        "pattern: $A->length() -> $A->extent()",
        "pattern: $A.length() -> $A.extent()",
    ]


def test_layout_and_comments_do_not_matter():
    pairs = (
        ("Copy(a, /* to */ b);", "Copy(\n      b,\n      a);"),
        ("Copy(c,\n d);", "Copy(d, c);  // swapped"),
    )
    assert learned_from_statements(*pairs) == ["pattern: Copy($A, $B) -> Copy($B, $A)"]


@pytest.mark.parametrize("literal", ["','", '","', r'"a\"b"', 'R"(")"'])
def test_a_dropped_literal_is_written_as_it_is(literal):
    pairs = [(f"Split({name}, {literal});", f"Fields({name});") for name in "ab"]
    assert learned_from_statements(*pairs) == [f"pattern: Split($A, {literal}) -> Fields($A)"]


def test_a_partial_name_on_both_sides_keeps_its_spelling():
    code = "namespace lib {{ namespace io {{ void Put(); }} void F() {{ io::Put({}); io::Put({}); }} }}\n"
    assert learned(code.format("a, b", "c, d"), code.format("b, a", "d, c")) == [
        "pattern: io::Put($A, $B) -> io::Put($B, $A)"
    ]


def test_a_new_name_is_written_in_full():
    code = "namespace lib {{ void Cut(); void Slice(); void F() {{ {}; {}; }} }}\n"
    assert learned(code.format("lib::Cut(a, 1)", "lib::Cut(b, 1)"), code.format("Slice(a)", "Slice(b)")) == [
        "pattern: lib::Cut($A, 1) -> lib::Slice($A)"
    ]


def test_unwrapping_in_several_calls_is_one_rule():
    pairs = [(f"x = {call}(Wrap({name}));", f"x = {call}({name});") for call in "FG" for name in "ab"]
    assert learned_from_statements(*pairs) == ["pattern: Wrap($A) -> $A"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("{0}.reset(new {1});", "{0} = Make<{1}>();", "$A.reset(new $B) -> $A = Make<$B>()"),
        ("{0} = new {1};", "{0} = Make<{1}>();", "new $A -> Make<$A>()"),
        ("Ref {0}(new {1});", "Ref {0}(Make<{1}>());", "new $A -> Make<$A>()"),
        ("Add({0}, new {1});", "Add({0}, Make<{1}>());", "Add($A, new $B) -> Add($A, Make<$B>())"),
        ("{0} = Ptr<{1}>(new {1});", "{0} = Make<{1}>();", "Ptr<$A>(new $A) -> Make<$A>()"),
        ("Ptr<{1}> {0}(new {1});", "auto {0} = Make<{1}>();", "Ptr<$A> $B(new $A); -> auto $B = Make<$A>();"),
    ],
)
def test_what_replaces_new(old, new, expected):
    fillings = [("p", "A"), ("q", "n::B"), ("r", "C<int>")]
    pairs = [(old.format(*each), new.format(*each)) for each in fillings]
    assert learned_from_statements(*pairs) == [f"pattern: {expected}"]
