import json
import os
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

import fusionline as fl
from fusionline.study.runner import open_runner
from tests.study.waiting import are_gone, family_ids, family_study, wait_until

pytest.importorskip("distributed")

SERVER = """
import asyncio, sys

def stay_local(event, details):
    if event in ("socket.connect", "socket.bind") and details[1][0] != "127.0.0.1":
        raise OSError(f"{details[1]} is not local")

sys.addaudithook(stay_local)
import distributed

async def serve(kind, file):
    local = dict(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0", scheduler_file=file)
    async with distributed.Worker(nthreads=1, **local) if kind == "worker" else distributed.Scheduler(**local) as node:
        print(flush=True)
        await node.finished()

asyncio.run(serve(*sys.argv[1:]))
"""


@pytest.fixture
def cluster(tmp_path, request):
    """A scheduler and, by default, two workers, each a process of its own."""
    file = tmp_path / "scheduler.json"
    strict = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}  # it blames runs at the first death
    processes = [
        subprocess.Popen([sys.executable, "-c", SERVER, kind, file], stdout=subprocess.PIPE, env=strict)
        for kind in ("scheduler", *["worker"] * getattr(request, "param", 2))
    ]
    try:
        assert all(process.stdout.readline() for process in processes)
        yield SimpleNamespace(address=json.loads(file.read_bytes())["address"], scheduler=processes[0])
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def test_runs_survive_the_loss_of_a_worker_and_are_kept_without_the_scheduler(cluster, write):
    write("f.py", "import os, time\ndef f(x):\n    time.sleep(0.1)\n    return {'y': 2 * x, 'process': os.getpid()}")
    stage = '[[stages]]\nname = "f"\nfunction = "f.py:f"\noutputs = ["y", "process"]'
    study = fl.Study.load(write("s.toml", f"[variables]\nx = {{ low = 0, high = 99 }}\n{stage}"))
    points, victims = [{"x": x} for x in range(40)], {}

    def kill_midway(label, done, total):
        if victim := victims.pop(done, None):
            victim.kill()

    with open_runner(study, progress=kill_midway, scheduler=cluster.address) as runner:
        worker_id = int(runner.run(points[:1])[0].outputs["process"])
        victims[6] = psutil.Process(worker_id)
        chains = runner.run(points[:16])
        assert are_gone([worker_id])
        assert [chain.outputs["y"] for chain in chains] == [*range(0, 32, 2)]
        assert len({chain.outputs["process"] for chain in chains}) == 2
        victims[18] = cluster.scheduler
        with pytest.raises(fl.InputError, match="Finished runs are kept"):
            runner.run(points)
    with open_runner(study) as runner:
        assert 18 <= sum("y" in chain.outputs for chain in runner.run(points, stored_only=True)) < 40


@pytest.mark.parametrize("cluster", [3], indirect=True)
def test_only_the_run_that_kills_workers_is_stored_as_crashed(cluster, write):
    write("f.py", "import os, time\ndef f(x):\n    time.sleep(0.3)\n    return x or os._exit(1)")
    stage = '[[stages]]\nname = "f"\nfunction = "f.py:f"\noutputs = ["y"]'
    study = fl.Study.load(write("s.toml", f"[variables]\nx = {{ low = 0, high = 99 }}\n{stage}"))
    with open_runner(study, scheduler=cluster.address) as runner:
        killer, *healthy = runner.run([{"x": x} for x in range(8)])
    assert killer.problems == {"f": "its process crashed"}
    assert [chain.outputs for chain in healthy] == [{"y": x} for x in range(1, 8)]


def test_a_program_ends_when_its_client_is_killed(cluster, write):
    study = family_study(write, "retries = 5")
    client = (
        "import sys, fusionline as fl; from fusionline.study.runner import open_runner\n"
        "with open_runner(fl.Study.load(sys.argv[1]), scheduler=sys.argv[2]) as runner: runner.run([{'x': 1}])"
    )
    with subprocess.Popen([sys.executable, "-c", client, study, cluster.address]) as process:
        try:
            wait_until(lambda: len(family_ids(study)) == 2)
        finally:
            process.kill()
    wait_until(lambda: are_gone(family_ids(study)), 5)


def test_an_unreachable_scheduler_or_a_missing_extra_is_said_quickly(toy_study, monkeypatch):
    study, start = fl.Study.load(toy_study), time.monotonic()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "pigeon://127.0.0.1:1"):
            with pytest.raises(fl.InputError, match="no Dask scheduler"), open_runner(study, scheduler=address):
                pass
    assert time.monotonic() - start < 10
    monkeypatch.delitem(sys.modules, "fusionline.study.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(fl.InputError, match=r"fusionline\[cluster\]"), open_runner(study, scheduler=address):
        pass
