"""Small random programs of three units, and random changes to them, many of which only a linker exposes."""

import re

UNITS = ("a.cc", "b.cc", "c.cc")
NAMES = ("ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen")
PRELUDE = """#pragma once
extern "C" int printf(const char*, ...);
extern "C" int strcmp(const char*, const char*);
#define WEAK __attribute__((weak))
#define JOIN(x, y) x##y
#define KEY(f) #f
template <class T> __attribute__((noinline)) int Weigh() { return sizeof(T); }
"""
# Each kind has what its owner writes, and perhaps what another unit writes: some code, and an expression.
_FUNCTION = "int NAME(int x) { return x * VALUE; }", "NAME(2)"
KINDS = (
    (_FUNCTION, ("int NAME(int);", "NAME(3)")),
    (_FUNCTION, ("int JOIN(HEAD, TAIL)(int);", "JOIN(HEAD, TAIL)(3)")),
    (_FUNCTION, ("WEAK int NAME(int) { return VALUE; }", "NAME(3)")),
    (_FUNCTION, None),
    (("WEAK int NAME(int);", "(NAME ? NAME(1) : VALUE)"), None),
    (("static int NAME(int x) { return x + VALUE; }", "NAME(2)"), None),
    (("inline __attribute__((noinline)) int NAME(int x) { return x + VALUE; }", "NAME(2)"), None),
    (("inline int NAME(int x) { static int n; return x + (n += VALUE); }", "NAME(2)"),) * 2,
    (("int NAME = VALUE;", "++NAME"), ("extern int NAME;", "++NAME")),
    (("inline int NAME = VALUE;", "++NAME"),) * 2,
    (("struct NAME { char data[VALUE]; };", "Weigh<NAME>()"), None),
    (("struct NAME { virtual int Id() { return VALUE; } };", "((NAME* volatile)new NAME)->Id()"), None),
    (
        ("namespace NAME { int Get() { return VALUE; } }", "0"),
        ("namespace NAME { int Get(); }", "NAME::Get()"),
    ),
    (
        ("int NAME(int) { return VALUE; }\nconst char* keySERIAL = KEY(NAME);", "NAME(1)"),
        ("extern const char* keySERIAL;", '!strcmp(keySERIAL, "NAME")'),
    ),
    (("constexpr int NAME = VALUE;", "NAME"), None),
    (("inline int NAME() { return VALUE; }", "0"), None),
)


def make_program(rng):
    code = {path: [] for path in ("all.h", *UNITS)}
    terms = {path: [] for path in UNITS}
    for serial, name in enumerate(rng.sample(NAMES, 6)):
        kind = rng.choice(KINDS)
        is_shared = kind[0][0].startswith(("inline", "struct", "constexpr")) and rng.random() < 0.3
        for unit, part in zip(rng.sample(UNITS, 2), kind[:1] * 2 if is_shared else kind, strict=True):
            fields = {
                "NAME": name,
                "HEAD": name[0],
                "TAIL": name[1:],
                "SERIAL": serial,
                "VALUE": rng.randint(2, 9),
            }
            if part:
                text, term = (re.sub("|".join(fields), lambda m, f=fields: str(f[m[0]]), x) for x in part)
                terms[unit].append(term)
                if not is_shared:
                    code[unit].append(text)
        if is_shared:
            code["all.h"].append(text)
    files = {"all.h": "\n".join((PRELUDE, *code["all.h"], ""))}
    for unit in UNITS:
        body = "".join(f'  printf("%d ", {term});\n' for term in terms[unit])
        files[unit] = "\n".join(('#include "all.h"', *code[unit], f"void Run_{unit[0]}() {{\n{body}}}\n"))
    files["c.cc"] += "void Run_a();\nvoid Run_b();\nint main() { Run_a(); Run_b(); Run_c(); }\n"
    return files


def change(rng, files):
    """One or two steps. A rename may miss files or literals, and may take a name that is in use."""
    files = dict(files)
    for _ in range(rng.choice((1, 1, 2))):
        holding = {name: [p for p in files if re.search(rf"\b{name}\b", files[p])] for name in NAMES}
        if rng.random() < 0.15:
            path = rng.choice(list(files))
            if digits := list(re.finditer(r"\b[2-9]\b", files[path])):
                start, end = rng.choice(digits).span()
                files[path] = f"{files[path][:start]}{rng.randint(10, 12)}{files[path][end:]}"
            continue
        old = rng.choice([name for name in NAMES if holding[name]])
        new = rng.choice([name for name in NAMES if name != old]) if rng.random() < 0.6 else "yak"
        for path in holding[old] if rng.random() < 0.6 else [rng.choice(holding[old])]:
            files[path] = re.sub(rf'(?<!")\b{old}\b', new, files[path])
    return files
