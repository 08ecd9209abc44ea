"""Macro replacement, with gcc's preprocessor as the judge."""

import random
import subprocess

import pytest

from kpsmigrate.cpp.codebase import lone_source
from kpsmigrate.cpp.preprocess.expanded_file import ExpandedFile
from kpsmigrate.cpp.preprocess.lexer import lex, tokens


def expanded(text):
    """With all code after the last directive replaced."""
    source = lone_source(text.encode())
    return ExpandedFile(source, [(source.directives[-1].end + 1, len(text))], 0)


def code_tokens(text):
    return [token.text[0] if token.text[0] == '"' else token.text for token in tokens(lex(text).code)]


def assert_as_gcc(text):
    command = ["g++", "-std=gnu++20", "-E", "-P", "-x", "c++", "-"]
    output = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert code_tokens(expanded(text).text) == code_tokens(output), text


@pytest.mark.parametrize(
    "text",
    [
        "#define SELF SELF + 1\n#define A B\n#define B A\nSELF A B",
        "#define F(x) x(2)\n#define G(x) F(x) + F\n#define ALIAS F\nG(h) ALIAS(G) F",
        "#define CAT(a, b) a##b\n#define N 1\n#define X(a, b) CAT(a, b)\nCAT(x, N) X(x, N) CAT(, y) CAT(,)",
        "#define LOG(f, ...) p(f, ##__VA_ARGS__)\nLOG(a) LOG(a, b, (c, d))",
        "#define OPT(a, ...) f(a __VA_OPT__(, 0,) __VA_ARGS__)\nOPT(1) OPT(1, 2)",
        "#define NAMED(rest...) g(rest)\n#define TEXT(x) #x\nNAMED(1, 2) NAMED() TEXT(a b)",
        "#define PICK(a, b, n, ...) n\n#define N(...) PICK(__VA_ARGS__, two, one)\nN(x) N(x, y)",
        "#define THREE(a, b, c) a##b##c\nTHREE(x, , z) THREE(, , z) THREE(x y, m, z w)",
    ],
)
def test_hard_cases_are_replaced_as_by_gcc(text):
    assert_as_gcc(text + "\n")


def random_text(rng, words, macros, depth=0):
    parts = []
    for _ in range(rng.randint(0 if depth else 1, 3)):
        name = rng.choice([*words, *words, *macros])
        count = macros.get(name)
        if count is not None and depth < 2:
            name += f"({', '.join(random_text(rng, words, macros, depth + 1) for _ in range(count))})"
        parts.append(name if count is None or depth < 2 else "w")
    return " + ".join(parts)


@pytest.mark.parametrize("seed", range(20))
def test_random_macros_are_replaced_as_by_gcc(seed):
    rng = random.Random(seed)
    macros = {f"M{number}": rng.choice([None, 1, 2]) for number in range(4)}
    lines = []
    for name, count in macros.items():
        parameters = ["p", "q"][: count or 0]
        head = f"{name}({', '.join(parameters)})" if count else name
        words = ["w", "u##v", *parameters]
        lines.append(f"#define {head} {random_text(rng, words, macros, 1)}")
    assert_as_gcc("\n".join([*lines, random_text(rng, ["x", "y"], macros), ""]))


def test_a_token_keeps_the_place_that_spells_it():
    text = "#define TWICE(x) x + x + own\nTWICE(given)\n"
    copy = expanded(text)
    macro = copy.original.macros[0]
    given, own = (None, text.index("given")), (macro, macro.body.code.index("own"))
    assert [copy.text[at : at + 5] for at in copy.offsets_from(given)] == ["given", "given"]
    assert [copy.origin_of(at) for at in copy.offsets_from(own)] == [own]


def test_a_use_that_grows_without_bound_stays_as_it_is():
    text = "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(40)) + "M0\n"
    assert expanded(text).text == text
