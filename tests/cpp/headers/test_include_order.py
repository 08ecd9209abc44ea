"""Whether two includes can trade places."""

import pytest

from kpsmigrate.cpp.headers.include_order import IncludeOrder
from tests.cpp.support import marked_variant


@pytest.mark.parametrize(
    ("first", "second", "matters"),
    [
        ("struct A {};", "struct B {};", False),
        ("struct A {};", "A make();", True),
        ("#pragma once\nstruct A {};", '#include "a.h"\nA make();', False),
        ("#define WIDE 1", "#if WIDE\nint b;\n#endif", True),
        ("#if WIDE\nint a;\n#endif", "#define WIDE 1", True),
        ("struct A {};", "// Unlike A.\nstruct B {};", False),
    ],
)
def test_a_swap(first, second, matters):
    variant, _ = marked_variant('#include "a.h"\n#include "b.h"\n@int x;', a=first, b=second)
    source = variant.source
    assert IncludeOrder(source.codebase).matters(source, 0, source.includes, source.includes[::-1]) is matters
