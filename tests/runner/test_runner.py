import os
import signal
import time

import pytest

from sim.errors import BadInput, GameError
from sim.observers.block import LARGEST_BLOCK, clock
from sim.runner.scheduling import next_check
from sim.runner.workers import usable_cores
from sim.studies.shared.session import Session
from sim.studies.shared.settings import Settings
from tests.runner.fakes import FakeJob, Span, Watcher

THREADS = pytest.mark.parametrize("threads", [1, 2, 7])


def session(**settings):
    return Session("run", "pig", {}, Settings.read(settings))


@THREADS
@pytest.mark.parametrize("games", [1, 2, 1000, 1_000_003])
def test_every_game_of_every_job_is_played_once_and_added_in_order(threads, games):
    jobs, watcher = [FakeJob(str(number)) for number in range(5)], Watcher()
    assert session(threads=threads, watcher=watcher).play(jobs, games) == [Span(0, games)] * 5
    assert [job.played for job in jobs] == [games] * 5
    assert max(hi - lo for job in jobs for lo, hi in job.blocks) <= LARGEST_BLOCK
    assert watcher.steps == sorted(watcher.steps) and watcher.steps[-1] == (5 * games, 5 * games)


def test_a_job_that_is_slow_to_start_is_not_cut_into_single_games():
    class SlowToStart(FakeJob):
        def play(self, lo, hi, *_):
            assert len(self.blocks) < 8
            began = time.perf_counter()
            time.sleep(0.3)
            clock.readying += time.perf_counter() - began
            return super().play(lo, hi)

    assert session(threads=1).play([SlowToStart()], 300) == [Span(0, 300)]


def test_slow_games_are_played_one_at_a_time():
    job = FakeJob(seconds_a_game=0.06)
    session(threads=2).play([job], 8)
    assert sorted(job.blocks) == [(index, index + 1) for index in range(8)]


@THREADS
def test_until_is_asked_at_fixed_whole_strides_and_later_games_are_discarded(threads):
    asked = []

    def until(job, span):
        asked.append(span.games)
        return span.games > 700

    assert session(threads=threads).play([FakeJob(stride=24)], 10**8, until) == [Span(0, 816)]
    assert asked == [216, 264, 336, 408, 504, 648, 816]


def test_checks_stay_apart_when_the_stride_is_long():
    assert [next_check(done, 720) for done in (0, 719, 720, 1440)] == [720, 720, 1440, 2160]


def test_the_cap_ends_a_job_that_is_never_precise_enough():
    assert session().play([FakeJob()], 777, lambda job, span: False) == [Span(0, 777)]


@THREADS
def test_the_lowest_failure_of_the_earliest_job_is_reported(threads):
    jobs = [FakeJob("a"), FakeJob("b", failing=(300_001, 70_000, 70_500)), FakeJob("c", failing=(0,))]
    with pytest.raises(GameError, match=r"b failed in game 70000$"):
        session(threads=threads).play(jobs, 400_000)


@THREADS
def test_a_failure_past_the_stop_is_discarded_too(threads):
    assert session(threads=threads).play([FakeJob(failing=(200,))], 10**6, lambda job, span: True) == [
        Span(0, 200)
    ]


def test_ctrl_c_returns_what_is_done_though_a_game_is_stuck_and_little_piles_up_behind_it():
    job = FakeJob(stuck_at=100_000)
    watcher = Watcher(lambda done: len(watcher.steps) > 15 and watcher.steps[-12][0] == done)
    stopped = session(threads=2, watcher=watcher)
    [span] = stopped.play([job], 10**12)
    job.release.set()
    assert stopped.interrupted and span.lo == 0 < span.hi <= 100_000
    assert sum(lo >= span.hi for lo, _ in job.blocks) <= 8
    assert stopped.play([FakeJob("later")], 10) == [None]


def test_ctrl_c_does_not_wait_for_the_compiler():
    class Compiling(FakeJob):
        def prepare(self, compiling):
            os.kill(os.getpid(), signal.SIGINT)
            self.release.wait()

    job, stopped = Compiling(), session()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background shells ignore it.
    try:
        assert stopped.play([job], 10) == [None] and stopped.interrupted
    finally:
        signal.signal(signal.SIGINT, before)
        job.release.set()


def test_more_games_of_a_job_carry_on_and_fewer_are_still_exact():
    job, again = FakeJob(), session()
    again.play([job], 1000)
    assert again.play([job, job], 4000) == [Span(0, 4000)] * 2
    assert job.played == 4000
    assert again.play([job], 500) == [Span(0, 500)]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        *(({"threads": bad}, "--threads must be") for bad in (0, -1, 1.5, "many", 10**6, True)),
        *(({"seed": bad}, "--seed must be") for bad in (-1, 0.5, "x", 2**70)),
        ({"keep_games": True}, "Add --out DIR"),
    ],
)
def test_bad_settings_are_refused(settings, complaint):
    with pytest.raises(BadInput, match=complaint):
        session(**settings)


def test_a_seed_is_kept_or_fresh():
    assert session(seed=0).seed == 0
    assert len({session().seed for _ in range(5)}) > 1


def test_a_containers_quota_limits_the_default_threads(tmp_path):
    free = usable_cores(tmp_path)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores(tmp_path) == free >= 1
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cores(tmp_path) == 1
