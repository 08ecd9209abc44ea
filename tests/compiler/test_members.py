"""Random classes that share a few member names, and all manner of ways to reach those members."""

import itertools
import os
import random
import subprocess

import pytest

from tests.compiler.support import migrated, without_errors
from tests.harness import write_files
from tests.kinds.name.support import rule

SEEDS = range(int(os.environ.get("SEEDS", "3")))
CLASSES = "ABCDE"
METHODS = ["f", "g"]
FIELDS = ["m", "n"]
LIBRARY = """#include <vector>
extern "C" int printf(const char*, ...);
template <class T> struct Ptr { T held; T* operator->() { return &held; } T& operator*() { return held; } };
template <class T> T& same(T& value) { return value; }
#define GET(object, member) (object).member
#define FIELD(name, value) int name = value;
#define METHOD(name, value) int name() { return value; }"""
# Each declares what it needs, and then is an object of the class `@`.
OBJECTS = [
    ("@ x;", "x"),
    ("@ y; auto& x = y;", "x"),
    ("@ y; auto* x = &y;", "(*x)"),
    ("@ x[2];", "x[1]"),
    ("Ptr<@> x;", "(*x)"),
    ("Ptr<Ptr<@>> x;", "x->held"),
    ("std::vector<@> x(1);", "x.begin()[0]"),
    ("using T = @; T x;", "same(x)"),
    ("auto x = [] { return @(); };", "x()"),
    ("@ y; decltype(y) x;", "(y.id ? x : y)"),
    ("# y; @& x = y;", "x"),
    ("@ y; void* x = &y;", "static_cast<@*>(x)[0]"),
]


class Program:
    """Each line stands alone, so that those that do not compile can be dropped."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count(10)
        self.members = set()
        classes = [line for name in CLASSES for line in self.definition(name)]
        probes = [self.probe() for _ in range(40)]
        self.files = {
            "lib.h": "\n".join([LIBRARY, *classes]),
            "main.cc": "\n".join(['#include "lib.h"', *probes, "int main() {}"]),
        }

    def use(self):
        call = self.random.choice(["()", "()", "(1)", '("a")'])
        return self.random.choice([*FIELDS, *(method + call for method in METHODS)])

    def definition(self, name):
        earlier = CLASSES[: CLASSES.index(name)]
        bases = self.random.sample(earlier, min(len(earlier), self.random.choice([0, 1, 1, 1, 2])))
        yield f"struct {name} {':' if bases else ''} {', '.join(bases)} {{"
        yield f"int id = {next(self.numbers)};"
        for word in self.random.choices(METHODS * 2 + FIELDS, k=3):
            self.members.add((name, word))
            yield self.member(word, bases)
        yield f"int own(int {self.random.choice(['k', 'z', *FIELDS])}) {{ return {self.use()}; }}"
        yield "};"

    def member(self, word, bases):
        number = next(self.numbers)
        if word in FIELDS:
            return self.random.choice([f"int {word} = {number};"] * 2 + [f"FIELD({word}, {number})"])
        prefix = self.random.choice(["", "virtual "])
        parameters = self.random.choice(["()", "()", "() const", "(int)", "(const char*)"])
        plain = f"{prefix}int {word}{parameters} {{ return {number}; }}"
        others = [f"METHOD({word}, {number})", *(f"using {base}::{word};" for base in bases)]
        return self.random.choice([plain] * 5 + others)

    def probe(self):
        number, use = next(self.numbers), self.use()
        first, second = self.random.choices(CLASSES, k=2)
        setup, value = (part.replace("@", first).replace("#", second) for part in self.random.choice(OBJECTS))
        generic = f"template <class T> int t{number}(T x) {{ return x.{use}; }}"
        mixin = f"template <class T> struct M{number} : T {{ int f() {{ return {number}; }} }};"
        helper, result = self.random.choice(
            [
                *[("", f"{value}.{use}")] * 6,
                ("", f"(&same({value}))->{use}"),
                ("", f"GET({value}, {use})"),
                ("", f"{value}.{second}::{use}"),
                ("", f"{value}.own(1)"),
                ("", f"{value}.*(&{first}::{use})"),
                (generic, f"t{number}({value})"),
                (mixin, f"(({first}&&)M{number}<{first}>()).f()"),
            ]
        )
        return f'{helper} int p{number} = printf("%d ", [] {{ {setup} return {result}; }}());'


def output(folder, files):
    write_files(folder, {path: text.encode() for path, text in files.items()})
    command = "g++ -std=c++17 -w main.cc -o main && ./main"
    run = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    return run.stdout + run.stderr


@pytest.mark.parametrize("seed", SEEDS)
def test_each_access_reaches_the_member_that_it_did(seed, tmp_path):
    for attempt in itertools.count():
        program = Program(f"{seed} {attempt}")
        if before := without_errors(tmp_path, program.files):
            break
    expected = output(tmp_path, before)
    assert len(expected.split()) > 5 and expected.replace(" ", "").isdecimal()
    changed = 0
    for owner, word in program.random.sample(sorted(program.members), 6):
        new = program.random.choice(["z", "z", "z", *METHODS, *FIELDS])
        rules = rule(f"{owner}::{word}", f"{owner}::{new if new != word else 'z'}")
        after, _ = migrated(tmp_path, before, rules)
        if after != before:
            assert output(tmp_path, after) == expected, rules
            changed += 1
    assert changed  # holding everything back would pass too
