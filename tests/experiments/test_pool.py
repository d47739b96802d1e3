import os
import time
from functools import partial

import pytest

from passerby.experiments.pool import WorkerPool
from passerby.tracks import InputError


def meeting(file, fault=None):
    """Two jobs, of which the first ends only when another process has begun the second."""

    def first():
        deadline = time.monotonic() + 60
        while not file.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return os.getpid()

    def second():
        file.touch()
        if fault:
            raise fault
        return os.getpid()

    return [first, second]


def test_jobs_are_shared_and_keep_their_order_and_their_errors(tmp_path):
    with WorkerPool(2) as pool:
        shares = []
        mine, theirs, *rest = pool.run(
            [*meeting(tmp_path / "a"), *(partial(pow, n, 2) for n in range(6))], shares.append
        )
        assert mine == os.getpid() != theirs
        assert rest == [0, 1, 4, 9, 16, 25]
        assert shares == sorted(shares)
        assert shares[-1] == 1
        with pytest.raises(InputError, match="too few"):
            pool.run(meeting(tmp_path / "b", InputError("too few")))
    with pytest.raises(ProcessLookupError):
        os.kill(theirs, 0)


def test_nobody_waits_for_a_worker_that_has_not_started(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time; time.sleep(3600)")
    monkeypatch.syspath_prepend(tmp_path)
    with WorkerPool(2, "slow_to_import") as pool:
        assert pool.run([os.getpid] * 3) == [os.getpid()] * 3
        with pytest.raises(ZeroDivisionError):
            pool.run([partial(divmod, 1, 0), os.getpid])
    with pytest.raises(InputError, match="1 or more"):
        WorkerPool(0)
