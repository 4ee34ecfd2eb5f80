from pathlib import Path

from tests.cli.conftest import simulate  # noqa: F401  (a fixture)

COMBO, ARMIES, GUILDS, TOWNS = (
    str(Path(__file__).with_name(f"{name}.py")) for name in ("combo", "armies", "guilds", "towns")
)
