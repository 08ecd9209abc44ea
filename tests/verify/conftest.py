import pytest

from tests.cli.conftest import cli  # noqa: F401
from tests.verify.support import Workspace


@pytest.fixture
def workspace(tmp_path, monkeypatch, cli):  # noqa: F811
    """The current folder, with a cache of its own."""
    root = tmp_path / "tree"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("CCACHE_DIR", str(tmp_path / "ccache"))
    return Workspace(root, cli)
