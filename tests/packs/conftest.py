from tests.cli.conftest import cli  # noqa: F401
from tests.verify.conftest import workspace  # noqa: F401
