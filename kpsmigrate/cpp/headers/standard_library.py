"""What the standard headers declare. They lie outside the root, so a table stands in for them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import Path

from kpsmigrate.cpp.preprocess.lexer import WORD
from kpsmigrate.cpp.preprocess.source_file import SourceFile

_STD_MEMBER = re.compile(rf"\bstd\s*::\s*({WORD})|\bnamespace\s+std\s*;")
_OVERLOAD_ABS = frozenset(("math.h", "stdlib.h"))


class StandardLibrary:
    def __init__(self) -> None:
        table = tomllib.loads(Path(__file__).with_name("standard_library.toml").read_text("utf-8"))
        self._everywhere = frozenset(table["everywhere"].split())
        self.global_names: dict[str, list[str]] = defaultdict(list)  # with the headers that declare each
        self._std_names: dict[str, list[str]] = defaultdict(list)
        for header, names in table["cpp"].items():
            for name in names.split():
                self._std_names[name].append(header)
        for header, names in table["c"].items():
            for name in names.split():
                self.global_names[name] += (header, f"c{header[:-2]}")
                self._std_names[name].append(f"c{header[:-2]}")
        self._with_stddef = frozenset(table["with_stddef"].split())
        self._with_string = frozenset(table["with_string"].split())
        self._company: dict[str, str] = table["company"]
        self._fields = frozenset(table["members"]["more"].split())
        self.macros = frozenset(filter(_is_macro, self.global_names))
        self.words = frozenset((*self._everywhere, *self._std_names, *table["members"]["words"].split()))

    def lists(self, name: str) -> bool:
        return name in self._std_names or name in self._everywhere

    def may_have_member(self, word: str) -> bool:
        return word in self.words or word in self._fields

    def has_header(self, name: str) -> bool:
        return is_cpp_header(name) or any(name in headers for headers in self.global_names.values())

    def with_usual_company(self, headers: set[str]) -> set[str]:
        return headers.union(*(self._company.get(header, "").split() for header in headers))

    def missing_header(self, name: str, included: Collection[str]) -> str | None:
        """The header to include for a member of `std`. None if one of `included` has it, or it is unknown."""
        if name in self._everywhere:
            return None if any(map(is_cpp_header, included)) else "utility"
        headers = self._std_names.get(name, [])
        is_there = not headers or any(header in included for header in headers)
        # Every C++ header brings the integer types along.
        if is_there or (name.endswith("_t") and any(map(is_cpp_header, included))):
            return None
        return name if name in headers else headers[0]

    def loses_member(self, name: str, header: str, included: Collection[str]) -> bool:
        """Whether a member of `std` comes from one header, and from none of `included`."""
        if not self.lists(name):
            return name == header and header not in included
        return not self.missing_header(name, {header}) and bool(self.missing_header(name, included))

    def loses_overloads(self, name: str, header: str, included: Collection[str]) -> bool:
        """Only `<math.h>` puts `sqrt(float)` in the global namespace, and `<cmath>` need not."""
        if name == "abs":
            return header in _OVERLOAD_ABS and _OVERLOAD_ABS.isdisjoint(included)
        has_one_type = name in self.macros or (name.endswith("f") and name[:-1] in self.global_names)
        is_math = header == "math.h" and header in self.global_names.get(name, ())
        return is_math and not has_one_type and header not in included

    def brings_global(self, name: str, included: Collection[str]) -> bool:
        """Whether some headers declare a name of the C library, as `<string>` does `printf` in practice."""
        headers = self.global_names.get(name, [])
        if any(header in included for header in headers):
            return True
        if "stddef.h" in headers and name != "offsetof":
            return any(map(is_cpp_header, included)) or not self._with_stddef.isdisjoint(included)
        return not self._with_string.isdisjoint(headers) and not self.missing_header("string", included)


@cache
def standard_library() -> StandardLibrary:
    return StandardLibrary()


def std_members(source: SourceFile) -> set[str]:
    """Those that a file names. A using-directive for `std` counts as one whose name is empty."""
    codes = (source.code, *(macro.body.code for macro in source.macros))
    return {name for code in codes for name in _STD_MEMBER.findall(code)}


def _is_macro(name: str) -> bool:
    return name.isupper() or name in ("assert", "errno", "offsetof", "stderr", "stdin", "stdout")


def is_cpp_header(name: str) -> bool:
    """As `vector` is, and `cstdio` or `zlib.h` is not."""
    is_c_header = name[:1] == "c" and name not in ("charconv", "chrono", "complex", "condition_variable")
    return name.isidentifier() and name.islower() and not is_c_header
