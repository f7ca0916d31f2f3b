"""The store's shallow clones. They are opref's own, so it resets them at will."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from opref.repos.git import Git, GitError
from opref.repos.origins import local_path, shown
from opref.repos.progress import Progress
from opref.repos.publish import remove
from opref.repos.records import read_record, write_record
from opref.repos.remote import Tip, address, unreachable
from opref.repos.settings import Settings
from opref.repos.sources import Source
from opref.repos.store import CLONE_BUSY, CLONE_RECORD, Store, folder_name

#: The files must be upstream's bytes, whatever the user's own git configuration says.
_CONFIG = (
    "core.autocrlf=false",
    "core.logAllRefUpdates=false",
    "core.longpaths=true",
    "core.sparseCheckout=false",
    "filter.lfs.clean=",
    "filter.lfs.process=",
    "filter.lfs.required=false",
    "filter.lfs.smudge=",
    "submodule.recurse=false",
)
_DEBRIS = (
    *("*.lock", "*.tmp", "shallow_*", "refs/**/*.lock"),
    *("objects/pack/tmp_*", "objects/pack/.tmp-*", "objects/pack/*.keep"),
)
_FETCHED = "refs/opref/fetched"
#: A server may be silent for a while as it packs a large repository.
FETCH_PATIENCE = 4
#: Each update adds a pack, and leaves the last commit's objects unused.
_MAX_PACKS = 12


class Held(NamedTuple):
    """What a clone holds."""

    ref: str
    commit: str
    checked: float


def clone_path(store: Store, source: Source, origin: str, cann: str) -> Path:
    """Each origin has its own clone, so a wrong `--from` cannot spoil the one in use."""
    mirror = "" if shown(origin) == source.url else shown(origin)
    return store.clones / source.name / folder_name(cann if source.versioned else "default", mirror)


def held(root: Path) -> Held | None:
    """The record is written after the files, so it never names a commit that the clone lacks."""
    record = read_record(root / CLONE_RECORD) or {}
    try:
        return Held(str(record["ref"]), str(record["commit"]), float(record["checked"]))
    except (KeyError, TypeError, ValueError):
        return None


def is_settled(root: Path) -> bool:
    """False if a sync was killed while it changed the files."""
    return not (root / CLONE_BUSY).exists()


def check_out(root: Path, commit: str, progress: Progress) -> None:
    """Makes the files equal to the commit, whatever was done to them."""
    with _alone(root) as git:
        (root / CLONE_BUSY).touch()
        git.run("checkout", "--force", "--detach", "--progress", commit, "--", progress=progress)
        git.run("clean", "-ffdxq")


def settle(root: Path, state: Held) -> None:
    write_record(root / CLONE_RECORD, state._asdict())
    (root / CLONE_BUSY).unlink(missing_ok=True)


def bring(
    root: Path,
    source: Source,
    origin: str,
    tip: Tip,
    settings: Settings,
    scratch: Path,
    progress: Progress,
) -> str:
    """Updates or makes the clone. Returns its commit, which may be newer than the tip's."""
    if state := held(root):
        try:
            _tidy(root)
            commit = state.commit
            if commit != tip.commit:
                commit = _fetch(root, origin, tip, settings, progress)
            check_out(root, commit, progress)
        except GitError as error:
            # Any other failure may come from damage to the clone, which a new one cures.
            if error.hung:
                raise unreachable(source, origin, error) from None
        else:
            return commit
    draft = scratch / source.name
    draft.mkdir()
    try:
        hashes = ["--object-format=sha256"] if len(tip.commit) == 64 else []
        Git(draft, config=_CONFIG).run("init", "--quiet", "--template=", *hashes)
        commit = _fetch(draft, origin, tip, settings, progress)
        check_out(draft, commit, progress)
    except GitError as error:
        raise unreachable(source, origin, error) from None
    # Only a clone with a record is ever cleared away, so it must not arrive without one.
    settle(draft, Held(tip.ref, commit, time.time()))
    root.parent.mkdir(parents=True, exist_ok=True)
    if root.exists():
        root.rename(scratch / f"{source.name}.old")
    draft.rename(root)
    return commit


def _fetch(root: Path, origin: str, tip: Tip, settings: Settings, progress: Progress) -> str:
    git = Git(root, settings.offline, _CONFIG, origin)
    # Local work cannot hang on a server, and git unpacks a bundle without a word.
    patience = None if local_path(origin) else settings.timeout * FETCH_PATIENCE

    def fetch(*depth: str) -> None:
        # The origin is named anew each time, so that no token is kept in the clone.
        git.run(
            *("fetch", "--progress", "--no-tags", "--no-recurse-submodules", *depth),
            *("--", address(origin), f"+{tip.refspec}:{_FETCHED}"),
            patience=patience,
            progress=progress,
        )

    try:
        fetch("--depth=1")
    except GitError as error:
        if "does not support shallow" not in error.said:
            raise
        fetch()  # A plain web server can only hand over everything.
    return git.run("rev-parse", "--verify", f"{_FETCHED}^{{commit}}").strip()


def _tidy(root: Path) -> None:
    with _alone(root) as git, suppress(GitError):
        if len(_packs(root)) > _MAX_PACKS and is_settled(root):
            git.run("gc", "--quiet", "--prune=now")


@contextmanager
def _alone(root: Path) -> Iterator[Git]:
    """A git for local work, once no other is at work and what a killed one left is removed.

    Git outlives a killed sync, and would go on writing one commit's files among another's. So it
    inherits a lock. A git that fetches does not, since it may start daemons that would keep it.
    """
    with (root / ".git" / "opref.work").open("ab") as lock:
        holds: tuple[int, ...] = ()
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(lock, fcntl.LOCK_EX)
            holds = (lock.fileno(),)
        debris = [file for pattern in _DEBRIS for file in (root / ".git").glob(pattern)]
        debris += [pack for pack in _packs(root) if not pack.with_suffix(".idx").exists()]
        for file in debris:
            remove(file)
        yield Git(root, config=_CONFIG, holds=holds)


def _packs(root: Path) -> list[Path]:
    return list(root.glob(".git/objects/pack/*.pack"))
