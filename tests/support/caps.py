"""Runs opref as a process that may use only so much memory and processor time."""

import subprocess
import sys

import pytest

MEGABYTES = 1024
#: Processor time, which other work on the machine does not use up.
SECONDS = 20


def capped(*arguments, megabytes=MEGABYTES, seconds=SECONDS):
    """The finished process. One that passes a cap fails the test."""
    resource = pytest.importorskip("resource", reason="this system has no resource limits")

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))

    done = subprocess.run(
        [sys.executable, "-m", "opref.cli", *map(str, arguments)],
        preexec_fn=cap,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode in (0, 1, 2, 3), (done.returncode, done.stderr[-2000:])
    assert "Traceback" not in done.stderr
    return done
