"""The pool, the GIL, and how many threads are used."""

import os
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same, numbers, random_bits, run_python

import restride as rs
from restride._threads import cgroup_quota

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

COUNT_HELPERS = """
    def helpers_for(**options):
        x = np.ones((1024, 1024), "f4")
        before = len(os.listdir("/proc/self/task"))
        assert rs.permute(x, **options).all()
        return len(os.listdir("/proc/self/task")) - before
"""


@on_linux
def test_the_pool_grows_only_as_it_is_asked_to():
    script = "    print(helpers_for(threads=1), helpers_for(threads=4), helpers_for(threads=3))"
    assert run_python(COUNT_HELPERS + script) == "0 3 0"


@on_linux
def test_the_default_follows_the_affinity():
    script = """
    cpus = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cpus)])
    print(helpers_for())
    os.sched_setaffinity(0, sorted(cpus)[:2])
    print(helpers_for())
    """
    is_free = min(len(os.sched_getaffinity(0)), cgroup_quota(rs._threads.Path("/"))) > 1
    assert run_python(COUNT_HELPERS + script).split() == ["0", "1" if is_free else "0"]


def test_the_default_follows_the_environment():
    script = """
        rs._native.count_usable_cpus = lambda: 16
        rs._threads.cgroup_quota = lambda root: 8
        try:
            print(rs.default_threads())
        except ValueError as error:
            print(error)
    """
    assert run_python(script, OMP_NUM_THREADS="many") == "8"
    assert run_python(script, OMP_NUM_THREADS="4,2") == "4"
    assert run_python(script, OMP_NUM_THREADS="1", RESTRIDE_NUM_THREADS=" 3 ") == "3"
    assert "RESTRIDE_NUM_THREADS is 'all'" in run_python(script, RESTRIDE_NUM_THREADS="all")


@pytest.mark.parametrize(
    ("groups", "files", "quota"),
    [
        ("0::/", {"cpu.max": "400000 100000"}, 4),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, rs._threads.MAX_THREADS),
        (
            "5:cpuset:/x\n3:cpu,cpuacct:/docker/abc",
            {"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"},
            3,
        ),
        (
            "1:cpu:/",
            {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"},
            rs._threads.MAX_THREADS,
        ),
    ],
)
def test_a_cgroups_quota(tmp_path, groups, files, quota):
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_quota(tmp_path) == quota


@on_linux
def test_a_child_of_fork_has_a_pool_even_if_the_parents_was_busy():
    script = """
    x, image = np.ones((2048, 2048), "f4"), np.ones((900, 900, 3), "u1")
    def keep_busy():
        while True:
            rs.permute(x, threads=3)
            rs.pack(image, size=400, threads=3)
    threading.Thread(target=keep_busy, daemon=True).start()
    for _ in range(10):
        time.sleep(0.005)
        if os.fork() == 0:
            works = helpers_for(threads=3) == 2 and rs.pack(image, size=400, threads=3).all()
            os._exit(0 if works else 1)
        assert os.wait()[1] == 0
    print("done")
    """
    assert run_python(COUNT_HELPERS + script) == "done"


def test_the_gil_is_released_while_the_buffers_stay_borrowed():
    # With so long a switch interval, this thread runs only when the other lets go of the GIL.
    script = """
        sys.setswitchinterval(1000)
        source, out = bytearray(1 << 25), np.empty(1 << 25, "f4")
        seen = []
        def convert():
            for _ in range(200):
                if not seen:
                    rs.contiguous(source, dtype="float32", out=out, threads=1)
        worker = threading.Thread(target=convert)
        worker.start()
        while worker.is_alive() and not seen:
            try:
                source.append(0)
                source.pop()
                time.sleep(0.001)
            except BufferError:
                seen.append("borrowed")
        worker.join()
        print(*seen)
    """
    assert run_python(script) == "borrowed"


def test_the_interpreter_can_exit_while_a_daemon_converts():
    script = """
        x = np.ones((256, 256), "f4")
        def forever():
            while True:
                rs.permute(x)
        for _ in range(3):
            threading.Thread(target=forever, daemon=True).start()
        time.sleep(0.05)
        print("leaving")
    """
    assert run_python(script) == "leaving"


def test_threads_share_the_pool_and_the_plans():
    photo = random_bits((300, 400, 3))
    packed = rs.pack(photo, size=200)

    def work(seed):
        for side in range(seed, 500, 7):  # More shapes than the caches hold.
            x = numbers((side, 90))
            assert_same(rs.permute(x, out=np.empty((90, side), "f4"), threads=3), x.T)
            if side % 5 == 0:
                assert_same(rs.pack(photo, size=200, threads=1 + seed % 3), packed)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(7)))


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_the_gil_stays_off():
    assert run_python("print(sys._is_gil_enabled())") == "False"
