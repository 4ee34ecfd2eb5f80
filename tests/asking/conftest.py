from tests.cli.conftest import simulate  # noqa: F401  (a fixture)
