import pytest

from kpsmigrate.cpp.preprocess.lexer import lex


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a /* b */ c // d\ne", "a c e"),
        ("a // b \\\n c\nd", "a d"),
        ("a // b \\\r\n c\r\nd", "a d"),
        ('a "b \\" // c" d', "a d"),
        ('a R"x(b )" c)x" d', "a R d"),
        ('FOR"(b" c', "FOR c"),
        ("a '\"' b '\\'' c", "a b c"),
        ("1'000 a 2'000", "1'000 a 2'000"),
        ("#error don't\na", "a"),
        ("#define A /* b\n c */ d \\\n e\nf", "f"),
        ('#include "a//b.h"\nc', "c"),
        ("a /* b", "a"),
        ("\xef\xbb\xbf#pragma once\na", "a"),
    ],
)
def test_only_code_is_left(text, words):
    code = lex(text).code
    assert len(code) == len(text)
    assert code.replace('"', " ").split() == words.split()


def test_spans():
    lexed = lex("a // b\n#if c // d\n/* e */")
    assert (lexed.comments, lexed.directives) == ([(2, 6), (18, 25)], [(7, 17)])
