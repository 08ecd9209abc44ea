import pytest


@pytest.fixture(autouse=True)
def _each_lookup_path(lookup_path):
    pass
