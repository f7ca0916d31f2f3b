"""Parsing in worker processes: the same index, and no process left behind."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from opref.cli.demo import REFERENCE
from opref.indexer import workers
from opref.indexer.build import IndexBuilder
from opref.repos.checkout import Checkout
from opref.repos.errors import SetupError
from opref.repos.progress import SILENT

STUCK = """
import time
from opref.indexer import workers
workers.worker_count = lambda items: 2
for _ in workers.spread(time.sleep, [0] * 32 + [600] * 64):
    print("working", flush=True)
"""


def use_workers(monkeypatch):
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    monkeypatch.setattr(workers, "worker_count", lambda items: 2)


def catalogue(folder):
    folder.mkdir()
    IndexBuilder()([Checkout(r.name, r) for r in sorted(REFERENCE.iterdir())], folder, SILENT)
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as db:
        return list(db.iterdump())


def test_workers_build_the_same_index_whatever_the_folder_holds(tmp_path, monkeypatch):
    alone = catalogue(tmp_path / "alone")
    use_workers(monkeypatch)
    for name in ("signal", "multiprocessing"):
        (tmp_path / "work" / f"{name}.py").write_text("raise SystemExit('the user has one too')")
    assert catalogue(tmp_path / "spread") == alone


def test_only_many_files_get_workers():
    assert workers.worker_count(10) == 0
    assert workers.worker_count(10_000) in (0, 2, 3)


def test_without_semaphores_this_process_does_the_work(monkeypatch):
    def refuse(*_, **__):
        raise OSError(38, "Function not implemented")

    use_workers(monkeypatch)
    monkeypatch.setattr("multiprocessing.synchronize.SemLock.__init__", refuse)
    assert list(workers.spread(abs, [-1, -2])) == [1, 2]


def test_a_killed_worker_is_explained(monkeypatch):
    use_workers(monkeypatch)
    with pytest.raises(SetupError, match="lack of memory"):
        list(workers.spread(os._exit, [9]))


def test_workers_end_with_a_killed_parent():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", STUCK], **pipes) as parent:
        assert parent.stdout.readline().strip() == b"working"
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(children) >= 2
    _, left = psutil.wait_procs(children, timeout=3)
    for _ in range(20):
        # Nobody may be there to reap an orphan.
        if left := [each for each in left if each.status() != psutil.STATUS_ZOMBIE]:
            _, left = psutil.wait_procs(left, timeout=3)
    assert left == []
