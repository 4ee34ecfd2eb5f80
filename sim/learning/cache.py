"""Where one training keeps its player, and its work so far, in the cache folder. All of it may be deleted."""

import contextlib

from sim.compiler import cache
from sim.errors import BadInput
from sim.learning.player_file import TrainedPlayer, from_bytes

FINISHED = "finished"


class TrainingCache:
    """The checkpoints and the finished player of one training. With no key, it keeps nothing."""

    def __init__(self, key: str | None) -> None:
        self._key = key

    def read(self, name: str) -> bytes | None:
        return cache.read_file(cache.folder() / f"{self._key}-{name}.learning") if self._key else None

    def write(self, name: str, data: bytes) -> None:
        if self._key:
            cache.write_file(cache.folder() / f"{self._key}-{name}.learning", data)

    def read_player(self, name: str = FINISHED) -> TrainedPlayer | None:
        with contextlib.suppress(BadInput):
            return from_bytes(self.read(name) or b"", name)
        return None

    def finish(self, learnt: TrainedPlayer) -> None:
        self.write(FINISHED, learnt.to_bytes())
        self.drop_checkpoints()

    def drop_checkpoints(self) -> None:
        with contextlib.suppress(OSError):
            for path in cache.folder().glob(f"{self._key}-trainer*.learning"):
                path.unlink()
