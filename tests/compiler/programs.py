"""Random programs of several units, and random rules for them. Few words serve, so that names often clash."""

import itertools
import random
import re
import subprocess

from tests.harness import write_files

WORDS = ["f", "g", "k", "T", "U", "size", "abs", "begin", "W"]
SCOPES = [(), ("a",), ("a",), ("b",), ("a", "c")]
HEADERS = ["core/x.h", "old/x.h", "core/y.h", "old/y.h", "mid.h", "top.h"]
UNITS = ["lib/one.cc", "lib/two.cc", "app/three.cc"]
_ERROR = re.compile(
    r"^(?:\./)?([\w/.]+):(\d+):\d+: (?:error|note: in expansion of macro|  required from here)", re.M
)


def inside(scope, text):
    return "".join(f"namespace {word} {{ " for word in scope) + text + " }" * len(scope)


def rule(kind, old, new, extra=""):
    return f'[[rule]]\nkind = "{kind}"\nfrom = "{old}"\nto = "{new}"\n{extra}\n'


class Program:
    """Each line stands alone, so that those that do not compile can be dropped."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count(10)
        self.names = set()  # no two units may define one
        self.uses = []  # each makes an expression, given a way to spell the name
        self.rules = {"name": [], "variable": [], "include": [], "pattern": []}
        self.files = {}
        for path in HEADERS + UNITS:
            self.files[path] = "\n".join(self.lines(path)) + "\n"
        self.rules["variable"] += [rule("variable", "n", word, "macros = true") for word in WORDS]

    def lines(self, path):
        roll = self.random.random
        earlier = [each for each in self.files if each in HEADERS]
        included = {each for each in earlier if roll() < (0.45 if path in HEADERS else 0.6)}
        if path.startswith("old/"):
            successor = path.replace("old", "core")
            included = {successor, *(each for each in included if roll() < 0.5)}
            self.rules["include"].append(rule("include", path, successor, "retire = true"))
        if path in HEADERS:
            yield "#pragma once"
        if roll() < 0.2:
            yield "#include <stdlib.h>"
        yield from (f'#include "{each}"' for each in sorted(included))
        for _ in range(self.random.randint(0, 2) if path.startswith("old/") else 4):
            yield from self.declaration(path)
        for _ in range(10 if path in UNITS else 1):
            yield self.probe(path)

    def fresh_name(self):
        name = (*self.random.choice(SCOPES), self.random.choice(WORDS))
        if name in self.names:
            return self.fresh_name() if len(self.names) < 25 else (f"v{next(self.numbers)}",)
        self.names.add(name)
        return name

    def offer(self, name, *uses):
        self.uses += ((name, use) for use in uses)
        targets = (*name[:-1], self.random.choice([*WORDS, "fresh", "fresh", "fresh"])), ("b", name[-1])
        new = self.random.choice([targets[0]] * 5 + [targets[1]])
        self.rules["name"] += [rule("name", "::".join(name), "::".join(new))] if new != name else []
        if len(name) > 1:
            new = self.random.choice(["d", "a::d", "b::d", "b"])
            self.rules["name"] += (
                [rule("name", "::".join(name[:-1]), new)] if new != "::".join(name[:-1]) else []
            )

    def declaration(self, path):
        name, number = self.fresh_name(), next(self.numbers)
        (*scope, word), full = name, "::".join(name)
        linkage = "inline" if path in HEADERS else self.random.choice(["", "static"])
        match self.random.choice(
            ["function", "function", "constant", "class", "shim", "shim", "macro", "switch"]
        ):
            case "function":
                parameter = self.random.choice(["int", "double"])
                yield inside(scope, f"{linkage} int {word}({parameter} n) {{ return n + {number}; }}")
                self.offer(name, "{}(1)", "CALL({})")
                if path in HEADERS:
                    twin = f"twin{number}"
                    self.uses.append(((twin,), "{}(1)"))
                    yield f"inline int {twin}(int n) {{ return ::{full}(n); }}"
                    self.rules["pattern"].append(rule("pattern", f"{twin}($X)", f"::{full}($X)"))
            case "constant":
                yield inside(scope, f"constexpr int {word} = {number};")
                self.offer(name, "{}")
            case "class":
                member = self.random.choice([each for each in WORDS if each != word])
                yield inside(
                    scope, f"struct {word} {{ int own = {number}; int {member}() {{ return own; }} }};"
                )
                self.offer(name, "sizeof({})", f"{{}}().{member}()", f"GET({{}}(), {member})", "{}().own")
                self.offer((*name, member))
                self.offer((*name, "own"))
            case "shim" if self.uses:
                yield from self.shim(name, *self.random.choice(self.uses))
            case "macro" if self.uses:
                yield f"#define M{number} ({self.expression()})"
                self.offer((f"M{number}",), "{}")
            case _:
                yield from ("#ifndef LEVEL", f"#define LEVEL {number}", "#endif")
                self.uses.append((("LEVEL",), "{}"))

    def shim(self, name, target, use):
        """Either name may be the rule's `from`."""
        new, old = "::".join(target), "::".join((*name[:-1], target[-1]))
        if (*name[:-1], target[-1]) not in self.names and target in self.names:
            self.names.add((*name[:-1], target[-1]))
            yield inside(name[:-1], f"using ::{new};")
            self.uses.append(((*name[:-1], target[-1]), use))
            self.rules["name"] += rule("name", old, new), rule("name", new, old)

    def expression(self):
        name, use = self.random.choice([*self.uses, (("abs",), "{}(-3)")])
        spelled = "::".join(name[self.random.choice([0, 0, len(name) - 1]) :])
        return use.format(spelled)

    def probe(self, path):
        scope, number, local = (
            self.random.choice(SCOPES),
            next(self.numbers),
            self.random.choice(["n", *WORDS]),
        )
        body = (
            self.random.choice(["", f"int {local} = 1; (void){local}; "]) + f"return n + {self.expression()};"
        )
        body = body.replace("int n = 1; (void)n; ", "")
        function = f"{'inline' if path in HEADERS else 'static'} int p{number}(int n) {{ {body} }}"
        if path in HEADERS:
            self.uses.append(((*scope, f"p{number}"), "{}(2)"))
            return inside(scope, function)
        return inside(scope, f'{function} static int r{number} = printf("{number}:%d ", p{number}(0));')

    def choose_rules(self, kind):
        """One or two of a kind, and at times one of another."""
        others = [each for rules in self.rules.values() for each in rules]
        chosen = self.random.sample(self.rules[kind], min(len(self.rules[kind]), self.random.randint(1, 2)))
        chosen += self.random.sample(others, self.random.randint(0, 1))
        return "".join({each.split("\n")[2]: each for each in chosen}.values())

    def choose_paths(self):
        return [path for path in self.files if not path.startswith("app/") or self.random.random() < 0.8]


PRELUDE = {
    "prelude.h": 'extern "C" int printf(const char*, ...);\n#define CALL(f) f(2)\n#define GET(x, m) x.m()\n',
    "main.cc": "int main() {}\n",
}


def _build(folder, files, *flags):
    for path in HEADERS:
        (folder / path).unlink(missing_ok=True)
    write_files(folder, {path: text.encode() for path, text in (files | PRELUDE).items()})
    command = ["g++", "-w", "-I.", "-include", "prelude.h", "-fno-diagnostics-show-caret", *flags, *UNITS]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr


def without_errors(folder, files):
    """The program less its lines that do not compile, or None if that does not get anywhere."""
    while errors := _build(folder, files, "-fsyntax-only"):
        wrong = {(path, int(number)) for path, number in _ERROR.findall(errors) if path in files}
        if not wrong:
            return None
        files = {
            path: "\n".join(line for n, line in enumerate(text.split("\n"), 1) if (path, n) not in wrong)
            for path, text in files.items()
        }
    return files


def behaviour(folder, files):
    """What the program prints, or why it does not build."""
    errors = _build(folder, files, "main.cc", "-o", "program")
    return errors or subprocess.run([folder / "program"], capture_output=True, text=True).stdout.split()
