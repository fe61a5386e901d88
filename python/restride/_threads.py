"""How many threads a call may use. The pool itself is native/thread_pool.cpp."""

import functools
import os
import sys
from pathlib import Path

from . import _arguments, _native

MAX_THREADS = 1024


def default_threads() -> int:
    """The most threads that a call uses when it is given no `threads=`.

    It is 1 in a worker of a PyTorch DataLoader, since the workers already fill the machine.
    Elsewhere it is the least of: the CPUs that the thread may run on, the cgroup's quota, and the
    environment's RESTRIDE_NUM_THREADS, or without that its OMP_NUM_THREADS. The last two are read
    once in each process.
    """
    limit = _limit_of_process()
    loaders = sys.modules.get("torch.utils.data")
    if limit == 1 or (loaders is not None and loaders.get_worker_info() is not None):
        return 1
    return min(_native.count_usable_cpus(), limit)


def checked_threads(threads: object) -> int:
    count = _arguments.integer("threads", threads)
    if count < 1:
        raise ValueError(f"threads is {count}; it must be at least 1")
    return min(count, MAX_THREADS)


@functools.cache
def _limit_of_process() -> int:
    return min(_limit_of_environment(), cgroup_quota(Path("/")))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit_of_process.cache_clear)


def _limit_of_environment() -> int:
    own = os.environ.get("RESTRIDE_NUM_THREADS", "").strip()
    if own and not _is_count(own):
        raise ValueError(f"RESTRIDE_NUM_THREADS is {own!r}; it must be a whole number from 1 up")
    # OpenMP's may list a count for each level of nesting. A mistake in it is not ours to report.
    limit = own or os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(limit) if _is_count(limit) else MAX_THREADS


def _is_count(word: str) -> bool:
    return word.isdecimal() and int(word) > 0


def cgroup_quota(root: Path) -> int:
    """The whole CPUs that Linux allows this process. Any group above its own may be the tightest.

    A container sees its own group at the top of the mount, where the walk up always ends.
    """
    quotas = [MAX_THREADS]
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        # Version 2 has one hierarchy, and version 1 one for each controller.
        mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):
            words = [word for file in files for word in _read(mount / group / file).split()]
            if len(words) == 2 and all(map(_is_count, words)):
                quotas.append(int(words[0]) // int(words[1]))
    return max(1, min(quotas))


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
