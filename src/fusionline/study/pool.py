"""Spread a stage's runs over the cores."""

import os
import signal
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from loky import ProcessPoolExecutor, cpu_count

from fusionline.study.processes import POLL_S, end_with
from fusionline.study.solver import CRASHED, Arguments, Timed
from fusionline.study.stage import Stage

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
IDLE_S = 60  # after which a worker gives its memory back
QUICK_RUNS_IN_A_START = 2000  # about as many as take the time that workers need to start


class Pool:
    """Worker processes, started when first needed. Loky's need no `__main__` guard in users' scripts."""

    def __init__(self, workers: int | None = None) -> None:
        self._workers = workers or cpu_count()
        self._executor: ProcessPoolExecutor | None = None

    def run(self, stage: Stage, jobs: Mapping[str, Arguments]) -> Iterator[tuple[str, Timed]]:
        """Each job's key and result, as they finish."""
        most_here = QUICK_RUNS_IN_A_START if stage.solver.is_quick else 1
        if self._executor is None and (self._workers == 1 or len(jobs) <= most_here):
            yield from ((key, stage.timed(arguments)) for key, arguments in jobs.items())
            return
        waiting = deque(jobs)
        while waiting:
            in_flight: dict[Future[Timed], str] = {}
            try:
                while waiting or in_flight:
                    # A short queue keeps the workers busy, and leaves an interruption little to lose.
                    while waiting and len(in_flight) < 2 * self._workers:
                        future = self._started().submit(stage.timed, jobs[waiting[0]])
                        in_flight[future] = waiting.popleft()
                    for future in _first_finished(in_flight):
                        yield in_flight[future], future.result()
                        del in_flight[future]
            except BrokenExecutor:
                self.close()
                yield from ((key, self._run_alone(stage, jobs[key])) for key in in_flight.values())

    def _run_alone(self, stage: Stage, arguments: Arguments) -> Timed:
        """This tells the run that killed its worker from the bystanders."""
        try:
            (future,) = _first_finished([self._started().submit(stage.timed, arguments)])
            return future.result()
        except BrokenExecutor:
            self.close()
            return CRASHED

    def _started(self) -> ProcessPoolExecutor:
        if self._executor is None:
            self._executor = ProcessPoolExecutor(
                self._workers, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD, timeout=IDLE_S
            )
        return self._executor

    def close(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None


def _first_finished(futures: Collection[Future[Timed]]) -> set[Future[Timed]]:
    """On Windows, Ctrl-C cannot interrupt a wait that has no timeout."""
    while not (finished := wait(futures, POLL_S, FIRST_COMPLETED).done):
        pass
    return finished


def _serve(parent_id: int) -> None:
    """Leave interrupts to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with(parent_id)
