"""Spread a stage's runs over the workers of a Dask scheduler."""

import uuid
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from functools import partial
from queue import Empty, SimpleQueue

from distributed import Client, Future, KilledWorker, get_worker
from distributed.client import ClosedClientError

from fusionline.core.errors import InputError, warn
from fusionline.core.threads import one_blas_thread
from fusionline.study.processes import POLL_S, is_abandoned
from fusionline.study.solver import CRASHED, Arguments, Timed
from fusionline.study.stage import Stage

CONNECT_S = 3
RUNS_PER_THREAD = 2


class Cluster:
    """The workers need fusionline, and the study's folder at the same path. Dask repeats a lost worker's runs."""

    def __init__(self, address: str) -> None:
        self._address = address
        try:
            self._client = Client(address, timeout=CONNECT_S, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"no Dask scheduler answers at '{address}' ({error}). Start one, or correct the address."
            ) from None
        if not self._client.nthreads():
            warn(f"the scheduler at {address} has no workers yet. Runs wait for them.")

    def run(self, stage: Stage, jobs: Mapping[str, Arguments]) -> Iterator[tuple[str, Timed]]:
        """Each job's key and result, as they finish."""
        try:
            yield from self._run(stage, jobs)
        except (CancelledError, ClosedClientError, OSError, ImportError) as error:
            raise InputError(
                f"the cluster at {self._address} did not finish a run ({error}). Finished runs are kept: give the "
                "same command to carry on."
            ) from None

    def _run(self, stage: Stage, jobs: Mapping[str, Arguments]) -> Iterator[tuple[str, Timed]]:
        """Dask blames a worker's death on every run that it held, so those run again alone before one is stored."""
        suspects = []
        for key, timed in self._side_by_side(stage, jobs):
            if timed is None:
                suspects.append(key)
            else:
                yield key, timed
        for suspect in suspects:
            for key, timed in self._side_by_side(stage, {suspect: jobs[suspect]}):
                yield key, timed or CRASHED

    def _side_by_side(self, stage: Stage, jobs: Mapping[str, Arguments]) -> Iterator[tuple[str, Timed | None]]:
        """None stands for a run that Dask gave up, since its workers kept dying."""
        waiting = deque(jobs)
        in_flight: dict[Future[Timed], str] = {}
        finished = SimpleQueue["Future[Timed]"]()
        while waiting or in_flight:
            # A short queue keeps the workers busy, and leaves few suspects. Workers may join at any time.
            room = RUNS_PER_THREAD * max(1, sum(self._client.nthreads().values())) if waiting else 0
            while waiting and len(in_flight) < room:
                future = self._submit(stage, jobs[waiting[0]])
                in_flight[future] = waiting.popleft()
                future.add_done_callback(finished.put)
            try:
                future = finished.get(timeout=POLL_S)
            except Empty:
                continue
            try:
                timed = future.result()
            except KilledWorker:
                timed = None
            yield in_flight.pop(future), timed

    def _submit(self, stage: Stage, arguments: Arguments) -> "Future[Timed]":
        task = f"fusionline-{uuid.uuid4().hex}"
        # Bound, since Dask would search plain arguments for tasks of its own.
        future: Future[Timed] = self._client.submit(partial(_on_worker, task, stage, arguments), key=task)
        return future

    def close(self) -> None:
        self._client.close()


def _on_worker(task: str, stage: Stage, arguments: Arguments) -> Timed:
    state = get_worker().state.tasks[task]
    is_abandoned.set(lambda: state.state == "cancelled")
    with one_blas_thread():
        timed = stage.timed(arguments)
    if is_abandoned.get()():
        raise CancelledError
    return timed
