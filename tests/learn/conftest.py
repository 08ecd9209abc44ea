from tests.cli.conftest import cli, tree  # noqa: F401
