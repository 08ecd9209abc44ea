"""The searches that spare a parse never rule out a real declaration."""

from pathlib import Path

import pytest

from kpsmigrate.cpp.codebase import Codebase, lone_source
from kpsmigrate.cpp.semantics.declaring import candidate_search, declarations_of, members_of
from kpsmigrate.cpp.semantics.prologues import opened_in
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

MACROS = "#define hidden __attribute__((cold))\n"
MEMBERS = [
    "int X ;",
    "int a , X , b ;",
    "int a = f ( 1 , 2 ) , * X = 0 ;",
    "T < int > * const X { } ;",
    "T && X ( int ) ;",
    "extern int X [ ] ;",
    "int ( * X ) ( int ) ;",
    "int ( & X ) [ 2 ] = a ;",
    "int ( X ) ( int ) ;",
    "int ( X ) = 1 ;",
    "typedef void ( X ) ( int ) ;",
    "int A :: * X ;",
    "decltype ( a ) X ;",
    "int X hidden ;",
    "int X hidden = 4 ;",
    "int X hidden ( 16 ) ;",
    "int X hidden , b ;",
    'int X asm ( "y" ) ;',
    "int X [[ deprecated ]] ;",
    "int X __attribute__ ( ( cold ) ) ;",
    "struct { int a ; } X ;",
    "auto [ a , X ] = p ;",
    "struct X ;",
    "struct X final : B { } ;",
    "struct alignas ( 8 ) X { } ;",
    "enum X : int { } ;",
    "enum { X } ;",
    "enum { a , X = 1 } ;",
    "using X = int ;",
    "using a :: X ;",
    "using a :: X , a :: b ;",
    "template < class T > concept X = true ;",
    "namespace X { }",
    "namespace X = a ;",
    "namespace X :: a { }",
    "namespace X :: inline a :: b { }",
    "namespace a :: X { }",
    "struct S { int X : 2 ; } ;",
]
LOCALS = [
    "void f ( int X ) { }",
    "void f ( int X ... ) { }",
    "void f ( T * X , int b = 1 ) { }",
    "template < class ... A > void f ( A && ... X ) { }",
    "template < class X , int N > void f ( ) ;",
    "void f ( ) { for ( int a = 0 , X = 1 ; ; ) { } }",
    "void f ( ) { for ( auto & X : a ) { } }",
    "void f ( ) { if ( T * X = g ( ) ) { } }",
    "auto f = [ a , & X = b ] { } ;",
]
GAPS = [" ", "", "\t", "\r\n  ", "/**/", " // a.\n", " \\\n"]


def spelled(code, gap):
    """With the gap between all tokens, where it keeps them apart."""
    text = ""
    for token in code.split():
        would_join = text[-1:].isalnum() and (token[0].isalnum() or token[0] == "_")
        text += (gap or " " if would_join else gap) + token
    return MACROS + text + "\n"


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("code", MEMBERS + LOCALS)
def test_a_declaration_passes_every_screen(code, gap):
    text = spelled(code, gap)
    assert candidate_search("X").search(text)
    assert declarations_of(lone_source(text.encode()).variants[0], "X").all
    if code in MEMBERS:
        assert members_of(lone_source(text.encode()).variants[0], "X")
        assert opened_in(text.encode(), "X") != []


@pytest.mark.parametrize("gap", GAPS)
def test_a_namespace_alias_is_known_by_what_it_names(gap):
    text = spelled("namespace X = a :: b ; namespace Y = b :: c ;", gap) + "// namespace Z = b;\n"
    code = Codebase(SourceTree(Project(Path()), []).with_contents({"a.h": text.encode()}))
    assert code.global_lookup.aliases_of({"b"}) == {"X"}
