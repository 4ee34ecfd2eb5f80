"""Keeping a second writer out of a saved folder."""

import errno
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

from sim.errors import BadInput

LOCK, LEASE = ".lock", ".lease"
LEASE_SECONDS = 10.0  # A lease that its holder has not renewed for this long may be taken over.
_UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


def lock_folder(root: Path) -> BaseFileLock:
    """A lock that is now held. If its process is killed, it leaves nothing that the user must clear away."""
    try:
        return _acquired(FileLock(root / LOCK, blocking=False, thread_local=False, fallback_to_soft=False))
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
    # Some network drives have no flock. We wait long enough to see whether a lease is still being renewed.
    wait = 1.5 * LEASE_SECONDS
    return _acquired(
        SoftFileLease(root / LEASE, lease_duration=LEASE_SECONDS, timeout=wait, thread_local=False)
    )


def _acquired(lock: BaseFileLock) -> BaseFileLock:
    try:
        lock.acquire()
    except Timeout:
        root = Path(lock.lock_file).parent
        raise BadInput(
            f"another run is writing to {root}. Wait for it to end, or choose another --out."
        ) from None
    return lock
