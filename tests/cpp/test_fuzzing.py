"""Any bytes at all give a plan that changes nothing but its edits. FUZZ_SECONDS makes it a long run."""

import os
import random
import re
import time
from itertools import count, takewhile
from pathlib import Path

from kpsmigrate.engine.planner import plan_migration
from kpsmigrate.kinds.loading import parse_rules
from kpsmigrate.workspace.project import Project
from kpsmigrate.workspace.tree import SourceTree

RULES = parse_rules("""
rule = [
  { kind = "name", from = "legacy::ops::prim", to = "core::simd", retire = true },
  { kind = "name", from = "legacy::Blob", to = "legacy::Buffer" },
  { kind = "name", from = "WIDTH", to = "LANES" },
  { kind = "variable", from = "ctx", to = "dev_ctx", macros = true },
  { kind = "include", from = "lib.h", to = "new/lib.h" },
  { kind = "pattern", from = "$X.Rank()", to = "RankOf($X)" },
]
""")
CASES = Path(__file__).parents[2] / "fixtures/conformance"
CORPUS = [path.read_bytes() for path in sorted(CASES.glob("*/before/*")) if path.is_file()]
PIECES = [
    *b'{ } ( ) [ ] < > :: ; , ## # ~ -> = * & ... /* */ // \' " R"( )" \\ ? :'.split(),
    *b"ctx dev_ctx prim Blob legacy:: ops:: WIDTH .Rank() operator auto".split(),
    *b"namespace |using |template <|struct |if (|for (|typedef |\n|\r\n|\\\n|\xff|\xef\xbb\xbf".split(b"|"),
    *b'\n#if A\n|\n#else\n|\n#endif\n|\n#define M(x) |\n#define WIDTH |\n#include "lib.h"\n'.split(b"|"),
    b"\nnamespace legacy { namespace ops { namespace prim {",
]


def mutated(chance):
    data = bytearray(chance.choice(CORPUS))
    for _ in range(chance.randrange(1, 12)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 0, 1, 10, 200])
        data[start:end] = chance.choice([b"", chance.choice(CORPUS)[-chance.randrange(80) :], *PIECES])
    return bytes(data)


def seeds():
    deadline = time.monotonic() + float(os.environ.get("FUZZ_SECONDS", "0"))
    return takewhile(lambda seed: seed < 300 or time.monotonic() < deadline, count())


def untouched(data, spans):
    position = 0
    for start, end in sorted(spans):
        yield data[position:start]
        position = max(position, end)
    yield data[position:]


def test_bytes_outside_the_edits_survive(tmp_path):
    edited = 0
    for seed in seeds():
        chance = random.Random(seed)
        files = {"main.cc": mutated(chance), "lib.h": mutated(chance)}
        plan = plan_migration(SourceTree(Project(tmp_path), []).with_contents(files), [RULES])
        for path, result in plan.files.items():
            edited += 1
            spans = [(edit.start, edit.end) for edit in plan.edits if edit.path == path]
            first, *inner, last = untouched(result.before, spans)
            kept = b"".join(b"(?>.*?%s)" % re.escape(piece) for piece in inner)
            assert re.fullmatch(re.escape(first) + kept + b".*" + re.escape(last), result.after, re.S), seed
    assert edited > 100
