"""Random classes, functions, enums, aliases and constants go to other namespaces, and g++ sees no change."""

import itertools
import os
import random

import pytest

from kpsmigrate.cpp.codebase import Codebase
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree
from tests.compiler.support import machine_code, migrated, without_errors
from tests.kinds.name.support import rule

SEEDS = range(int(os.environ.get("SEEDS", "8")))
NAMESPACES = ["", "a", "a", "a", "a::c", "b"]
DESTINATIONS = ["", "a", "b", "m", "m", "m::n", "a::c", "a::m"]
CLASSES = ["T", "U"]
FUNCTIONS = ["f", "g"]
WORDS = [*CLASSES, *CLASSES, *FUNCTIONS, "j", "k", "E", "A"]

# In these, {C} is a class, {f} a function, {x} an expression and {n} a number that nothing else has.
DECLARATIONS = [
    "struct {C};",
    "struct {C} {{ int v = {n}; constexpr int get() const {{ return v + {x}; }}"
    " constexpr int late() const; }};",
    "struct {C} : {D} {{ int v = {n}; constexpr int get() const; }};",
    "struct {C} {{ int v = {n}; friend constexpr int {f}({C} t) {{ return t.v; }} }};",
    "class {C} {{ int w = {n}; friend struct {D}; friend constexpr int {f}({C}); public: int v = 1; }};",
    "class {C} {{ friend constexpr int operator-({C}); int w = {n}; public: int v = 2; }};",
    "struct {C} {{ int v = {n}; constexpr {C}() {{}} constexpr {C}({D} other) : v(other.v) {{}} }};",
    "constexpr int {qC}::late() const {{ return {x}; }}",
    "constexpr int {qC}::get() const {{ return {x}; }}",
    "constexpr int {f}(int);",
    "constexpr int {f}(int n) {{ return n + {x}; }}",
    "constexpr int {f}({qC} t) {{ return t.v + {n}; }}",
    "constexpr int {f}({C} t) {{ return t.v + {x}; }}",
    "template <class X> constexpr int {f}(X*) {{ return {n}; }}",
    "template <class X> constexpr int {f}(X x, int) {{ return {g}(x) + {n}; }}",
    "template <> constexpr int {f}<char>(char*) {{ return {x}; }}",
    "constexpr int operator-({C} t) {{ return t.v + {n}; }}",
    "constexpr int operator-({qC} t) {{ return t.v + {n}; }}",
    "constexpr int operator+({qC}, {qD}) {{ return {n}; }}",
    "template <class X> constexpr int operator~(X) {{ return {n}; }}",
    'constexpr int operator""_s(unsigned long long) {{ return {n}; }}',
    "constexpr int k = {n};",
    "constexpr int k = {x};",
    "enum E {{ e = {n}, h = e + {x} }};",
    "enum class E {{ e = {n} }};",
    "using A = {qC};",
    "typedef {qC} A;",
    "using {q}{word};",
    "using namespace {namespace};",
    "namespace {{ constexpr int j = {n}; }}",
]
EXPRESSIONS = [
    "{n}",
    "{q}k",
    "{q}j",
    "{q}e",
    "int({q}E::e)",
    "{q}{f}(1)",
    "{q}{f}({qC}())",
    "{f}({qC}())",
    "{f}({qC}(), 1)",
    "{f}(static_cast<{qC}*>(nullptr))",
    "{qC}().v",
    "{qC}().get()",
    "{qC}().late()",
    "{q}A().v",
    "-{qC}()",
    "~{qC}()",
    "({qC}() + {qD}())",
    "1_s",
    "USE_K",
    "CALL({f})",
]
MACROS = ["#define USE_K k", "#define CALL(x) x(2)"]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count(10)

    def fill(self, template, expression=""):
        choose = self.random.choice
        first, second = self.random.sample(CLASSES, 2)
        qualifiers = [choose(["", "", "", "", "a::", "a::", "b::", "c::", "a::c::", "::"]) for _ in range(3)]
        return template.format(
            C=first,
            D=second,
            qC=qualifiers[0] + first,
            qD=qualifiers[1] + second,
            q=qualifiers[2],
            f=choose(FUNCTIONS),
            g=choose(FUNCTIONS),
            word=choose(WORDS),
            namespace=choose(["a", "b", "c"]),
            n=next(self.numbers),
            x=expression,
        )

    def expression(self):
        return self.fill(self.random.choice(EXPRESSIONS))

    def declaration(self):
        return self.fill(self.random.choice(DECLARATIONS), self.random.choice(["1", self.expression()]))

    def probe(self):
        return (
            f'extern "C" int p{next(self.numbers)}() {{ constexpr int r = {self.expression()}; return r; }}'
        )

    def blocks(self, count, make):
        for _ in range(count):
            names = [name for name in self.random.choice(NAMESPACES).split("::") if name]
            yield from (f"namespace {name} {{" for name in names)
            yield from (make() for _ in range(12))
            yield from ("}" for _ in names)

    def files(self):
        header = [*MACROS, *self.blocks(6, self.declaration)]
        source = ['#include "lib.h"', *self.blocks(1, self.declaration), *self.blocks(12, self.probe)]
        return {"lib.h": "\n".join(header), "main.cc": "\n".join(source)}

    def rules(self, declared):
        names = self.random.sample(declared, self.random.randint(1, 2))
        for namespace, word in sorted(names):
            destination = self.random.choice([each for each in DESTINATIONS if each != namespace])
            new_word = self.random.choice([word, word, word, f"New{word}"])
            yield f"{namespace}::{word}".removeprefix("::"), f"{destination}::{new_word}".removeprefix("::")


def declared_names(folder, files):
    code = Codebase(SourceTree(Project(folder), []).with_contents({p: t.encode() for p, t in files.items()}))
    names = dict.fromkeys(itertools.product(NAMESPACES, WORDS))
    return [(scope, word) for scope, word in names if code.declares((*filter(None, scope.split("::")), word))]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_compiler_sees_the_same_program(seed, tmp_path):
    programs = (Program(f"{seed} {attempt}") for attempt in itertools.count())
    program, before = next((p, files) for p in programs if (files := without_errors(tmp_path, p.files())))
    expected, changed = machine_code(tmp_path, before), 0
    for _ in range(8):
        moves = dict(program.rules(declared_names(tmp_path, before)))
        if set(moves).isdisjoint(moves.values()):
            rules = "".join(itertools.starmap(rule, moves.items()))
            after, _ = migrated(tmp_path, before, rules, may_unblock=True)
            if after != before:
                assert machine_code(tmp_path, after) == expected, rules
                changed += 1
    assert changed  # holding everything back would pass too
