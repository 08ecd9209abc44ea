"""What a finding says of the header that is out of sight."""

import pytest

from tests.kinds.name.typed.support import TWO_CLASSES, assert_doubted, assert_follows


def message_for(code, header=""):
    files = {"app/a.h": f"{header}\n{TWO_CLASSES}", "app/main.cc": f'#include "app/a.h"\n{code}'}
    (finding,) = assert_doubted(files, "A::n").findings
    return finding.message


def test_an_undefined_class_leads_to_the_header_that_spells_its_namespace():
    message = message_for(
        '#include "config.h"\nnamespace ops { class Add; } int f(ops::Add a) { return a->n; }',
        header='#pragma once\n#include "app/ops_gen.h"',
    )
    assert "`ops::Add`" in message
    assert "It may be in `app/ops_gen.h`, which is not found. Add its folder to `include-dirs`" in message


@pytest.mark.parametrize("header", ["api.h", "app/api.h", "app/{api}.h"])
def test_an_unknown_type_leads_to_the_missing_headers_of_its_own_file(header):
    message = message_for(f'#include "glog/logging.h"\n#include "{header}"\nint f() {{ return make().n; }}')
    assert f"The cause may be `{header}`, which" in message


def test_no_header_is_named_that_nothing_points_to():
    message = message_for("int f() { return make().n; }", header='#pragma once\n#include "config.h"')
    assert "config.h" not in message


def test_a_missing_header_may_bring_the_class_to_a_file_that_does_not_include_it():
    files = {"a.h": TWO_CLASSES, "main.cc": '#include "ops_gen.h"\nint f(Add op) { return op.@; }'}
    assert_doubted(files, "A::n")


def test_the_header_of_another_library_does_not():
    files = {"a.h": TWO_CLASSES, "main.cc": '#include "lib/ops.h"\nint f(Add op) { return op.n; }'}
    assert_follows(files, "A::n")
