"""The tree holds for any text, and does not depend on white space."""

from hypothesis import given, settings
from hypothesis import strategies as st

from kpsmigrate.cpp.codebase import lone_source
from kpsmigrate.cpp.preprocess.lexer import words_in
from kpsmigrate.cpp.semantics.declaring import declaration_at
from kpsmigrate.cpp.syntax.tree import node_at, run_around, runs_of

PIECES = """( ) { } [ ] < > ; ; , * & && = :: : . -> ->* ## # ~ ? "s" 1 a b T API M(a) int const struct enum
template typename typedef using namespace operator if else for do while return extern requires
friend auto""".split()  # noqa: SIM905
SOUPS = st.lists(st.sampled_from(PIECES), max_size=25)
AROUND = st.sampled_from(["%s", "void f(int a) { %s }", "struct S { int b; %s };", "#define D(a) %s\n"])
SEEDED = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def variants_of(text):
    source = lone_source(text.encode())
    return [*source.variants, *(macro.body for macro in source.macros)]


def nodes_of(variant):
    tops = (node for run in runs_of(variant, variant.block_at(0)) for node in run.nodes)
    return [node for top in tops for node in top.descendants()]


def declared_kinds(text):
    return [
        (word.text, found and found.kind) if run_around(variant, word.start).is_readable else "unparsed"
        for variant in variants_of(text)
        for word in words_in(variant.code, 0, len(variant.code))
        for found in [declaration_at(variant, *word)]
    ]


@SEEDED
@given(AROUND, SOUPS)
def test_nodes_lie_in_the_code_and_the_way_up_ends(around, pieces):
    for variant in variants_of(around % " ".join(pieces)):
        assert all(0 <= node.start < node.end <= len(variant.code) for node in nodes_of(variant))
        for word in words_in(variant.code, 0, len(variant.code)):
            if token := node_at(variant, word.start):
                assert token.start <= word.start <= token.end
                assert len(list(token.ancestors())) < 100


@SEEDED
@given(AROUND, SOUPS)
def test_white_space_decides_no_declaration(around, pieces):
    narrow, wide = (declared_kinds(around % gap.join(pieces)) for gap in (" ", "  \t "))
    assert narrow == wide or ("unparsed" in narrow and "unparsed" in wide)
