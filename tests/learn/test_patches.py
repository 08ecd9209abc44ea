"""Patches with no tree behind them."""

from textwrap import dedent

import pytest

from tests.harness import assert_migrates
from tests.learn.support import rules_in

RENAME = """\
    diff --git a/src/fill.cc b/src/fill.cc
    --- a/src/fill.cc
    +++ b/src/fill.cc
    @@ -10,4 +10,4 @@
     namespace lib {
    -void Fill(const Device& d,
    +void Fill(const Device& where,
               Tensor* out) {

    @@ -30,6 +30,6 @@ void Fill(const Device& d,
                 limit));
         }
       } else {
    -    Launch(d.stream(),
    +    Launch(where.stream(),
                out,
                size,
"""
RULE = "variable: d -> where types=['Device &']"


@pytest.fixture
def patch(cli, tmp_path):
    def run(text, encode=str.encode):
        (tmp_path / "change.diff").write_bytes(encode(dedent(text)))
        return cli("learn", "--patch", tmp_path / "change.diff", "--root", tmp_path)

    return run


@pytest.mark.parametrize(
    "encode",
    [
        pytest.param(str.encode, id="plain"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), id="windows"),
        pytest.param(
            lambda text: f"Subject: rename\n---\n 1 file changed\n\n{text}-- \n2.39\n".encode(), id="mail"
        ),
        pytest.param(lambda text: text.replace("\n", "  \n").encode(), id="trailing-spaces"),
        pytest.param(lambda text: text.replace("\n", "\t \r\n").encode(), id="trailing-tabs"),
        pytest.param(lambda text: text[text.index("@@") :].encode(), id="hunks-only"),
        pytest.param(
            lambda text: text[text.index("---") :].replace("fill.cc", "a b.cc\t2020-01-01").encode(),
            id="diff-u",
        ),
        pytest.param(
            lambda text: (
                text.replace("a/src/fill.cc", r'"a/\303\244.cc"')
                .replace("b/src/fill.cc", r'"b/\303\244.cc"')
                .encode()
            ),
            id="quoted",
        ),
    ],
)
def test_hunks_of_one_function_share_its_variables(patch, encode):
    run = patch(RENAME, encode)
    assert rules_in(run.out) == [RULE]
    assert "2 of 2 changes" in run.err


@pytest.mark.parametrize("end", ["\n", " \n"], ids=["clean", "trailing-spaces"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a.cc.orig\t2020-01-01 10:00:00", "a.cc\t2020-01-01 10:00:01"),
        ("a.cc~   2020-01-01 10:00:00.0 +0000", "a.cc    2020-01-01 10:00:01.0 +0000"),
        ("a.cc    Wed Jan  1 10:00:00 2020", "a.cc.new        Wed Jan  1 10:00:01 2020"),
        ("a.cc.1", "a.cc.2"),
        ("/dev/fd/63", "a.cc"),
        ("a.cc", "-"),
    ],
)
def test_two_versions_of_a_file_are_found_in_the_tree(patch, tmp_path, old, new, end):
    """Only the tree tells the name in full."""
    (tmp_path / "a.cc").write_text("namespace lib {\nnamespace io {}\nint a = io::Read(); \n}\n")
    text = f"--- {old}\n+++ {new}\n@@ -3 +3 @@\n-int a = io::Read();\n+int a = core::Read();\n"
    assert rules_in(patch(text.replace("\n", end)).out) == ["name: lib::io::Read -> core::Read"]


def test_a_heading_stands_in_for_the_declaration(patch):
    lines = dedent(RENAME).splitlines(keepends=True)
    run = patch("".join(lines[:3] + lines[9:]))
    assert rules_in(run.out) == [RULE]
    assert "1 of 1 change " in run.err


def test_uses_of_an_unknown_variable_are_listed_at_their_lines(patch):
    run = patch("@@ -40,2 +41,2 @@\n-  Use(d);\n-  Use(d, 1);\n+  Use(where);\n+  Use(where, 1);\n")
    assert run.status == 1
    assert ":41: `d` -> `where`" in run.err


def test_a_page_with_clutter_and_a_folder_that_tells_the_scope(patch):
    run = patch("""\
        Some project
        diff --git a/src/sum.cu
        Expand all
        +3-3 b/src/sum.cu
        diff --git a/lib/ops/prims/all.h
        -9 lines
        @@ -3,4 +3,4 @@ namespace x = y;
        -#include "lib/ops/prims/all.h"
        +#include "core/prims/all.h"

         namespace lib {
         namespace ops {
        @@ -20,3 +20,3 @@ __global__ void Sum(
           if (first) {
        -    prims::Load(a);
        -    prims::Store(b);
        +    core::k::Load(a);
        +    core::k::Store(b);
    """)
    assert rules_in(run.out) == [
        "include: lib/ops/prims/all.h -> core/prims/all.h",
        "name: lib::ops::prims -> core::k",
    ]
    code = "namespace lib::ops {{ void F() {{ {}::Scan(); }} }}"
    assert_migrates(run.out, code.format("prims"), code.format("core::k"))


def test_a_fuller_spelling_elsewhere_tells_the_scope(patch):
    run = patch("""\
        @@ -1,4 +1,4 @@
        -int a = lib::io::Read();
        +int a = core::Read();
         namespace lib {
        -int b = io::Read();
        +int b = core::Read();
         }
    """)
    assert rules_in(run.out) == ["name: lib::io::Read -> core::Read"]
    assert "Check that `from` is its full name" in run.out


def test_a_hunk_may_start_and_end_in_comments(patch):
    run = patch(
        "@@ -5,4 +5,4 @@\n  * don't (see\n  */\n-int a = old::A();\n+int a = fresh::A();\n /* and {\n"
    )
    assert rules_in(run.out) == ["name: old::A -> fresh::A"]


def test_utf_16_is_named(patch):
    run = patch(RENAME, lambda text: text.encode("utf-16"))
    assert run.status == 2
    assert "UTF-16" in run.err


@pytest.mark.parametrize(
    "heading",
    [
        "void Fill(const Device& d, std::pair<int, in",
        "void Fill(std::function<void(int)> done, const Device& d) {",
        "bool Less::operator()(const Device& d) const {",
        "[[nodiscard]] int Fill(const Device& d, int namespace_id) {",
        "Filler::Filler(const Device& d, int n) : n_(n), m_(0) {",
    ],
)
def test_a_heading_gives_the_parameters_that_it_shows_whole(patch, heading):
    run = patch(f"@@ -30,2 +30,2 @@ {heading}\n-  Use(d);\n+  Use(where);\n   Wait();\n")
    assert rules_in(run.out) == [RULE]
