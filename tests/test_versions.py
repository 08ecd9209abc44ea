import pytest

from kpsmigrate.core.errors import UserError
from kpsmigrate.kinds.loading import load_rules
from kpsmigrate.verify.suites.manifest import load_suite


@pytest.mark.parametrize("load", [load_suite, lambda path: load_rules([str(path)])], ids=["suite", "rules"])
@pytest.mark.parametrize(
    ("version", "advice"),
    [("2", "Upgrade"), *((wrong, "Write version = 1,") for wrong in ('"1"', '"0.1.0"', "0", "0.1", "[1]"))],
)
def test_only_a_later_format_asks_for_an_upgrade(tmp_path, load, version, advice):
    (path := tmp_path / "a.toml").write_text(f"version = {version}\n")
    with pytest.raises(UserError, match=f"a.toml: .*{advice}"):
        load(path)
