"""Workers on a Dask cluster."""

import logging
import math
import os
import pickle
import re
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar
from uuid import uuid4

from sim.errors import BadInput
from sim.runner import transport
from sim.runner.job import Job, name_job
from sim.runner.workers import BlockRequest, BlockResult, Deliver, prepare_all, run_task
from sim.system.threads import GLANCE, interruptibly

T = TypeVar("T")

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 10
NEXT_WORKER_SECONDS = 60  # Once a cluster has had workers, it is worth waiting for them to be restarted.
LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):(?P<port>[0-9]{1,5})/?")


class Cluster:
    """`address` is a scheduler's, or `local` to start one here with `processes` workers."""

    block_seconds = 0.5  # Longer than on threads, to cover the journey.

    def __init__(self, address: str, processes: int, note: Callable[[str], None]) -> None:
        self._address, self._processes, self._note = address.strip(), processes, note
        self._local = self._address.lower() == "local"
        parts = _ADDRESS.fullmatch(self._address)
        if not (self._local or (parts and 0 < int(parts["port"]) < 2**16)):
            raise BadInput(f"--scheduler must be local, or an address like tcp://host:8786, not {address!r}.")
        if find_spec("distributed") is None:
            raise BadInput('--scheduler needs Dask. In a clone of Playtester, run: pip install ".[cluster]"')
        self._client: Any = None
        self._children: list[subprocess.Popen[bytes]] = []
        self._futures: set[Any] = set()
        self._uploads: dict[object, Any] = {}  # Each value that tasks share has its future here.
        self._prepared: set[tuple[str, ...]] = set()
        self._threads: dict[str, int] = {}  # By worker.
        self._exits, self._preparing = ExitStack(), threading.Lock()

    def prepare(self, jobs: Sequence[Job], compiling: Callable[[], None]) -> None:
        if self._client is None:
            self._connect()
        if not self._local:
            self._await_remote_worker()
        # Compiling here first shows a game's errors at once, and fills the cache for local workers.
        interruptibly(partial(prepare_all, jobs, compiling))
        if self._local:
            self._await_local_workers()
        kinds = {tuple(experiment.code for experiment in job.experiments): job for job in jobs}
        if new := [job for kind, job in kinds.items() if kind not in self._prepared]:
            self._compile_on_workers(new)
        self._prepared.update(kinds)

    def count(self) -> int:
        if time.monotonic() > self._counted + 1:
            had_some = bool(self._threads)
            if not self._recount():
                if self._local or time.monotonic() > self._manned + NEXT_WORKER_SECONDS:
                    raise self._lost("all its workers have gone")
                if had_some:
                    self._note(f"The cluster has lost its workers. Waiting {NEXT_WORKER_SECONDS} s for more.")
        return sum(self._threads.values())

    def submit(self, task: BlockRequest, deliver: Deliver) -> None:
        def arrived(future: Any) -> None:
            try:
                deliver(self._collect(future))
            except Exception as error:
                deliver(BlockResult(error=error))

        # Fetching waits if the worker has just died, and must not hold up Dask's one thread for callbacks.
        self._send(partial(_play, task, name_job(task.job)), [task.job]).add_done_callback(
            lambda future: threading.Thread(target=arrived, args=[future], daemon=True).start()
        )

    def run(self, task: Callable[[int], Callable[[], T]], job: Job, compiling: Callable[[], None]) -> T:
        """Have one worker do a long task, and wait for it. Several threads may call this at once.

        `task` is given the cluster's number of threads. What it returns is run where `job` can be played.
        """
        with self._preparing:
            self.prepare([job], compiling)
            future = self._send(partial(_checked, task(self.count() or 1), job, name_job(job)), [job])
        while not future.done():
            time.sleep(GLANCE / 4)
            with self._preparing:
                self.count()
        return self._collect(future)

    def cancel(self) -> None:
        futures, self._futures = self._futures, set()
        for future in list(futures):
            future.release()

    def close(self) -> None:
        self._exits.close()

    def _connect(self) -> None:
        import distributed

        # Dask logs every lost worker and connection at length. We report those that matter, in a line.
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            self._exits.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        address = self._start_here() if self._local else self._address
        try:
            connect = partial(distributed.Client, address, timeout=CONNECT_SECONDS, set_as_default=False)
            # Dask's own timeout does not cover a server that accepts the connection and then says nothing.
            with warnings.catch_warnings(action="ignore"):  # It lists versions that differ. Each task checks.
                self._client = interruptibly(connect, math.inf if self._local else CONNECT_SECONDS + 1)
        except Exception as error:  # Which one depends on what, if anything, is listening there.
            raise BadInput(
                f"cannot reach a Dask scheduler at {address}. "
                "Check the address that `dask scheduler` printed, or use --scheduler local."
            ) from error
        self._exits.callback(_quietly, partial(self._client.close, timeout=1))
        self._counted = self._manned = time.monotonic()

    def _start_here(self) -> str:
        """Our own processes, since Dask's would rerun the user's script and each answer a Ctrl-C."""
        import distributed

        private = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
        cluster = distributed.LocalCluster(
            n_workers=0, host=LOOPBACK, dashboard_address=None, silence_logs=False, scheduler_kwargs=private
        )
        self._exits.callback(_quietly, partial(cluster.close, timeout=1))
        command = [
            *(sys.executable, "-P", "-m", "distributed.cli.dask_worker", cluster.scheduler_address),
            *("--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"),
            *("--nthreads", "1", "--no-nanny", "--memory-limit", "0", "--death-timeout", "20"),
        ]
        # A worker that is killed cannot clear away its copy of the game, so it is given a folder that we do.
        scratch = tempfile.TemporaryDirectory(prefix="playtester-", ignore_cleanup_errors=True)
        places = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._exits.enter_context(scratch))
        environment = {**os.environ, **places, "PYTHONPATH": os.pathsep.join(sys.path)}
        mute = subprocess.DEVNULL
        for _ in range(self._processes):
            child = subprocess.Popen(
                command, env=environment, stdin=mute, stdout=mute, stderr=mute, **_beyond_ctrl_c()
            )
            self._children.append(child)
            self._exits.callback(child.wait)
            self._exits.callback(child.kill)
        return cluster.scheduler_address

    def _await_local_workers(self) -> None:
        while self._recount() < sum(child.poll() is None for child in self._children):
            time.sleep(GLANCE)
        if not self._threads:
            raise self._lost("its workers have ended")

    def _await_remote_worker(self) -> None:
        deadline, address = time.monotonic() + FIRST_WORKER_SECONDS, self._address
        if not self._recount():
            self._note(f"Waiting for a worker to join {address}.")
        while not (self._threads or self._recount()):
            if time.monotonic() > deadline:
                advice = f"Start some with: dask worker {address}"
                raise BadInput(f"the scheduler at {address} has no workers. {advice}")
            time.sleep(GLANCE)

    def _recount(self) -> int:
        try:
            self._threads = self._client.nthreads()
        except Exception as error:
            raise self._lost("its scheduler has gone") from error
        self._counted = time.monotonic()
        if self._threads:
            self._manned = self._counted
        return len(self._threads)

    def _compile_on_workers(self, jobs: Sequence[Job]) -> None:
        """Wait only for workers that are still there. One that replaces them compiles at its first block."""
        task = partial(prepare_all, jobs)
        futures = {worker: self._send(task, jobs, workers=[worker]) for worker in self._threads}
        while futures:
            time.sleep(GLANCE / 4)
            self.count()
            for worker, future in list(futures.items()):
                if worker not in self._threads:
                    futures.pop(worker).release()
                elif future.done():
                    self._collect(futures.pop(worker))

    def _send(self, task: Callable[[], object], jobs: Sequence[Job], **where: Any) -> Any:
        pickled, shared = transport.pack(task, jobs)
        try:
            names = {"python": transport.PYTHON, "code": transport.fingerprint(), "pickled": pickled}
            arguments = transport.ENTRY, {**names, "shared": [self._upload(value) for value in shared]}
            future = self._client.submit(eval, *arguments, key=f"playtester-{uuid4().hex}", **where)
        except (OSError, RuntimeError) as error:
            raise self._lost("its scheduler has gone") from error
        self._futures.add(future)
        return future

    def _upload(self, value: object) -> Any:
        """A future for the value's pickle. Scattered data would be lost with the workers that hold it."""
        if value not in self._uploads:
            with warnings.catch_warnings(action="ignore"):  # Dask advises scattering anything large.
                self._uploads[value] = self._client.submit(bytes, pickle.dumps(value), pure=False)
        return self._uploads[value]

    def _collect(self, future: Any) -> Any:
        import distributed

        try:
            answer = future.result()
        except ImportError as error:
            answer = f"cannot import Playtester ({error})"
        except distributed.KilledWorker as error:
            raise self._lost("its workers keep dying on the same games") from error
        except (CancelledError, OSError) as error:
            raise self._lost("its scheduler has gone") from error
        finally:
            self._futures.discard(future)
        if isinstance(answer, str):
            raise BadInput(
                f"a worker of {self._address} {answer}. "
                "Install the same Playtester and Python on every machine, and restart the workers."
            )
        return pickle.loads(answer)

    def _lost(self, why: str) -> BadInput:
        return BadInput(
            f"the cluster ({self._address}) stopped playing: {why}. "
            "With --out, the same command carries on, on any cluster or none."
        )


def _beyond_ctrl_c() -> dict[str, Any]:
    """How to start a process that our terminal's Ctrl-C does not reach."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def _play(task: BlockRequest, name: str) -> BlockResult:
    return _checked(partial(run_task, task, None), task.job, name)


def _checked(task: Callable[[], T], job: Job, name: str) -> T:
    if name_job(job) != name:
        raise BadInput(
            "the game or a strategy is not the same on a worker as it is here. Look for an environment "
            "variable, an installed module, a file read by its absolute path, or a change made after import."
        )
    prepare_all([job])  # A worker that joined late compiles here, where it does not count as play.
    return task()


def _quietly(close: Callable[[], object]) -> None:
    with suppress(OSError, RuntimeError):  # The other end has gone already.
        close()
