import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.harness")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(params=["large-run", "small-run"])
def lookup_path(request, monkeypatch):
    """A run over a small share of a tree follows each file's includes. A large one surveys all headers."""
    if request.param == "small-run":
        monkeypatch.setattr("kpsmigrate.engine.scanning._SMALL_SHARE", 0)
