"""Random programs from a few words, so that they hide and alias each other all the time."""

import itertools
import os
import random

import pytest

from tests.compiler.support import machine_code, migrated, without_errors
from tests.kinds.name.support import rule

SEEDS = range(int(os.environ.get("SEEDS", "12")))
SCOPES = ["a", "b", "c", "d"]
VALUES = ["k", "m"]
SHIMMED = """
namespace c { namespace d { constexpr int k = 1, m = 2; } }
namespace a { constexpr int m = 3;
#ifndef NO_SHIM
namespace b = ::c::d;
#endif
}"""
DEFINED = "namespace a {\nconstexpr int m = 3;\nnamespace b {\nconstexpr int k = 1;\n}\n}"
SCENARIOS = {
    "shim": (SHIMMED, rule("a::b", "c::d")),
    "move": (DEFINED, rule("a::b", "c::e")),
    "rename-namespace": (DEFINED, rule("a::b", "a::d")),
    "rename-constant": (DEFINED, rule("a::b::k", "a::b::m")),
}


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count(10)
        self.macros = []

    def scope(self):
        words = self.random.choice([["a", "b"], ["a"], ["b"], self.random.choices(SCOPES, k=2), ["c"], ["d"]])
        return self.random.choice(["", "", "", "::"]) + "::".join(words)

    def value(self):
        if self.macros and self.random.random() < 0.15:
            return self.random.choice(self.macros)
        return self.random.choice(["", *[f"{self.scope()}::"] * 3]) + self.random.choice(VALUES)

    def declaration(self):
        scope, value, number = self.random.choice(SCOPES), self.random.choice(VALUES), next(self.numbers)
        return self.random.choice(
            [
                f"constexpr int {value} = {number};",
                f"enum {{ {value} = {number} }};",
                f"struct {scope} {{ enum {{ k = {number}, m }}; }};",
                f"namespace {scope} = {self.scope()};",
                f"using namespace {self.scope()};",
                f"using {self.scope()}::{value};",
            ]
        )

    def probe(self):
        number, scope, value = next(self.numbers), self.random.choice(SCOPES), self.value()
        hider = f"struct {scope} {{ enum {{ k = {number} }}; }};"
        helper, body = self.random.choice(
            [
                *[("", f"return {value};")] * 4,
                ("", f"{self.declaration()} return {value};"),
                ("", f"int {scope} = 0; {{ {self.declaration()} }} return {value} + {scope};"),
                (
                    f"struct S{number} {{ static int f() {{ return {value}; }} {hider} }};",
                    f"return S{number}::f();",
                ),
                (
                    f"struct B{number} {{ {hider} }}; struct S{number} : B{number} {{ static int f(); }}; "
                    f"inline int S{number}::f() {{ return {value}; }}",
                    f"return S{number}::f();",
                ),
                (
                    f"struct T{number} {{ enum {{ k = {number} }}; }}; "
                    f"template <class {scope}> int t{number}() {{ return {value}; }}",
                    f"return t{number}<T{number}>();",
                ),
            ]
        )
        return f'{helper} extern "C" int p{number}() {{ {body} }}'

    def lines(self, count, depth=0):
        for _ in range(count):
            roll = self.random.random()
            if roll < 0.3 and depth < 3:
                name = self.random.choice(["a", "a", "c", "x", "y", "a::y"] + SCOPES * bool(depth))
                yield f"namespace {name} {{"
                yield from self.lines(5, depth + 1)
                yield "}"
            elif roll < 0.42:
                yield self.declaration()
            elif roll < 0.45:
                yield from ("#ifdef ARM", self.declaration(), "#else", self.probe(), "#endif")
            elif roll < 0.48:
                yield f"#define M{len(self.macros)} {self.value()}"
                self.macros.append(f"M{len(self.macros)}")
            else:
                yield self.probe()

    def files(self, library):
        header = "\n".join([library, *self.lines(4)])
        return {"lib.h": header, "main.cc": "\n".join(['#include "lib.h"', *self.lines(16)])}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_compiler_sees_the_same_program(scenario, seed, tmp_path):
    library, rules = SCENARIOS[scenario]
    attempts = (Program(f"{scenario} {seed} {attempt}").files(library) for attempt in itertools.count())
    before = next(filter(None, (without_errors(tmp_path, files) for files in attempts)))
    after, findings = migrated(tmp_path, before, rules)
    expected = machine_code(tmp_path, before)
    # With the shim gone, a reference that was missed fails to compile or means something else.
    assert machine_code(tmp_path, after, "-UNO_SHIM" if findings else "-DNO_SHIM") == expected
