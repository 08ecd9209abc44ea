from tests.learn.support import learned


def including(*headers):
    return "".join(
        f"#include {name if name[0] == '<' else f'{chr(34)}{name}{chr(34)}'}\n" for name in headers
    )


def test_headers_with_a_common_folder_become_one_rule():
    assert learned(including("old/a.h", "old/b.h"), including("core/x/a.h", "core/x/b.h")) == [
        "include: old/ -> core/x/"
    ]


def test_a_header_that_the_examples_leave_narrows_the_rule():
    assert learned(
        including("old/a.h", "old/b.h", "old/c.h"), including("core/a.h", "core/b.h", "old/c.h")
    ) == [
        "include: old/a.h -> core/a.h",
        "include: old/b.h -> core/b.h",
    ]


def test_a_header_that_only_the_tree_shows_narrows_it_too():
    before = {"main.cc": including("old/a.h", "old/b.h"), "old/c.h": "int c;\n"}
    assert learned(before, including("core/a.h", "core/b.h")) == [
        "include: old/a.h -> core/a.h",
        "include: old/b.h -> core/b.h",
    ]


def test_a_header_beside_its_includer_is_named_from_the_root():
    before = {"old/a.h": "int a;\n", "old/a.cc": including("a.h")}
    assert learned(before, {"old/a.cc": including("core/a.h")}) == ["include: old/a.h -> core/a.h"]


def test_system_headers_pair_up_by_their_names():
    assert learned(including("<math.h>", "<stdio.h>"), including("<cmath>", "<cstdio>")) == [
        "include: math.h -> cmath",
        "include: stdio.h -> cstdio",
    ]


def test_unlike_names_must_recur():
    assert learned(including("old/a.h"), including("core/tensor.h")) == []
    before, after = (
        dict.fromkeys(("a.cc", "b.cc"), including(name)) for name in ("old/a.h", "core/tensor.h")
    )
    assert learned(before, after) == ["include: old/a.h -> core/tensor.h"]


def test_an_include_that_is_merely_unneeded_is_no_rule():
    before, after = (
        dict.fromkeys(("a.cc", "b.cc"), including(*names)) for names in (["<map>", "<set>"], ["<set>"])
    )
    assert learned(before, after) == []


def test_a_deleted_shim_is_retired_and_its_aliases_follow():
    before = {
        "core/shape.h": "namespace core { struct Shape; struct Size; struct Unused; }\n",
        "old/dims.h": including("core/shape.h")
        + "namespace old { using core::Shape; using core::Size; using core::Unused; }\n",
        "a.cc": including("old/dims.h") + "old::Shape* a;\n",
        "b.cc": including("old/dims.h") + "old::Size* b;\n",
    }
    after = {"old/dims.h": None, "a.cc": including("core/shape.h") + "core::Shape* a;\n"}
    rules = learned(before, after)
    assert rules[0] == "include: old/dims.h -> core/shape.h retire=True"
    assert rules[1:] == ["name: old::Shape -> core::Shape", "name: old::Size -> core::Size"]
