from tests.cli.conftest import simulate

__all__ = ["simulate"]
