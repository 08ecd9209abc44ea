"""Generated source trees, and a rule of each kind that has work in every file."""

import json
from pathlib import Path

RULES = {
    "name": 'kind = "name"\nfrom = "legacy::math"\nto = "core::math"',
    "variable": 'kind = "variable"\nfrom = "ctx"\nto = "context"\ntypes = ["Context &"]',
    "include": 'kind = "include"\nfrom = "legacy/"\nto = "core/"',
    "pattern": 'kind = "pattern"\nfrom = "$X.size() == 0"\nto = "$X.empty()"',
    "python-name": 'kind = "python-name"\nfrom = "legacy.math"\nto = "core.math"',
    "python-keyword": 'kind = "python-keyword"\nfunction = "legacy.math.clamp"\nfrom = "hi"\nto = "high"',
}

_HEADERS = {
    "core/math.h": """#pragma once
namespace core::math {
inline int Clamp(int x, int high) { return x < high ? x : high; }
}
namespace legacy {
namespace math = core::math;
}
struct Context {
  int count;
  int size() const { return count; }
  bool empty() const { return count == 0; }
};
""",
    "legacy/math.h": '#pragma once\n#include "../core/math.h"\n',
}
FUNCTION = """
// Limits the work of ctx.
int Step{number}(const Context& ctx, int x) {{
  if (ctx.size() == 0) return {number};
  for (int i = 0; i < ctx.count; ++i) x += math::Clamp(x * i, {number});
  return x;
}}
"""
_PYTHON_FUNCTION = "\n\ndef step{number}(x):\n    return math.clamp(x, hi={number})\n"


def unit(functions: int, first: int = 0) -> str:
    body = "".join(FUNCTION.format(number=first + number) for number in range(functions))
    return f'#include "legacy/math.h"\n\nnamespace legacy {{\n{body}\n}}  // namespace legacy\n'


def write_tree(root: Path, units: dict[str, str]) -> None:
    """Adds the headers, a style and a compile database."""
    commands = [
        {"directory": str(root), "file": path, "arguments": ["g++", "-O2", "-I.", "-c", path]}
        for path in units
        if path.endswith(".cc")
    ]
    settings = {".clang-format": "BasedOnStyle: Google\n", "compile_commands.json": json.dumps(commands)}
    for path, text in (_HEADERS | settings | units).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def write_project(root: Path, files: int) -> None:
    """That many C++ files and as many Python files, of ten functions each."""
    module = "from legacy import math\n" + "".join(_PYTHON_FUNCTION.format(number=n) for n in range(10))
    units = {f"src/part{number // 50}/unit{number}.cc": unit(10, 10 * number) for number in range(files)}
    write_tree(root, units | {path.replace(".cc", ".py"): module for path in units})
