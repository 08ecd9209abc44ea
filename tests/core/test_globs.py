import re

import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.core.globs import path_filter
from kpsmigrate.core.tables import Table


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("gen[a-Z]/", "range a-Z"), ("[9-0].cc", "range 9-0"), ("v[[:digit:]]/", "[:digit:]"), ("!", "'!'")],
)
def test_a_bad_pattern_is_named_with_its_file_and_key(pattern, cause):
    with pytest.raises(UserError, match=f"^a.toml: `exclude`: .*{re.escape(cause)}"):
        Table({"exclude": ["fine/", pattern]}, "a.toml").globs("exclude")


@pytest.mark.filterwarnings("error")
def test_a_bracket_in_brackets_is_matched_without_a_warning():
    assert list(filter(path_filter(("b[[]1].cc",)), ["b[1].cc", "b1.cc"])) == ["b[1].cc"]
