"""Random functions whose variables share two names, so that they shadow each other all the time."""

import itertools
import os
import random
import re

import pytest

from tests.compiler.support import machine_code, migrated, without_errors

SEEDS = range(int(os.environ.get("SEEDS", "12")))
RULE = '[[rule]]\nkind = "variable"\nfrom = "ctx"\nto = "dev"\ntypes = ["Context"]\nmacros = true'
LIBRARY = """
using Context = int; using Other = int;
struct Job { int ctx, dev; };
extern int ctx, dev; extern Job job;
extern "C" int use(int);
#define READ_OLD use(ctx)
#define READ_NEW use(dev)
#define TWICE(x) (use(x) + use(x))
#define FIELD(x) job.x
#define EACH(x) for (Other x = 0; x < 2; ++x)
"""


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count(10)

    def name(self):
        return self.random.choice(["ctx"] * 8 + ["dev", "x"])

    def declarator(self):
        return f"{self.random.choice(['Context', 'const Context', 'Context', 'Other'])} {self.name()}"

    def expression(self):
        name = self.name()
        plain = [name, f"use({name})", f"job.ctx * {name}", f"TWICE({name})", "::ctx", "FIELD(ctx)"]
        return self.random.choice([*plain * 5, f"(job.dev ? {name} : 1)", f"Job{{.ctx = {name}}}.ctx"])

    def statement(self, depth):
        fresh, used = f"use({next(self.numbers)})", f"use({self.expression()});"
        if depth == 0:
            return used
        inner, declarator = self.statement(depth - 1), self.declarator()
        name = declarator.split()[-1]
        return self.random.choice(
            [
                used,
                f"{{ {used} {declarator} = {fresh}; {inner} }}",
                f"if ({declarator} = {fresh}) {inner} else {used}",
                f"for ({declarator} = {fresh}; use({name});) {inner}",
                f"for ({declarator} : {{{fresh}, {self.expression()}}}) {{ {inner} }}",
                f"[&]({declarator}) {{ {inner} }}({self.expression()});",
                f"[&, {name} = {self.expression()} + 1] {{ {inner} }}();",
                f"EACH({name}) {{ {inner} }}",
                f"do {inner} while ({self.expression()});",
                f"switch ({fresh}) {{ case 1: {{ {declarator}({fresh}); {inner} }} default: {used} }}",
            ]
        )

    def lines(self, number):
        body = f"{self.statement(3)} {self.statement(2)}"
        macro = self.random.choice([""] * 6 + ["READ_NEW;", "READ_OLD;"])
        yield f'extern "C" void f{number}({self.declarator()}) {{ {body} {macro} }}'

    def files(self):
        lines = [line for number in range(12) for line in self.lines(number)]
        return {
            "lib.h": LIBRARY,
            "main.cc": "\n".join(['#include "lib.h"', "#include <initializer_list>", *lines]),
        }


@pytest.mark.parametrize("seed", SEEDS)
def test_the_compiler_sees_the_same_program(seed, tmp_path):
    before = without_errors(tmp_path, Program(seed).files())
    after, findings = migrated(tmp_path, before, RULE)
    assert machine_code(tmp_path, after) == machine_code(tmp_path, before)
    assert len(re.findall(r"Context ctx\b", after["main.cc"])) == len(findings)
