"""One build at a time: a lock on a disk, and elsewhere a lease that expires."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from dealprints.dataset.location import Location
from dealprints.plumbing.errors import DealprintsError, InputError
from dealprints.plumbing.locks import folder_lock
from dealprints.plumbing.progress import note

LEASE = ".lease"
LEASE_SECONDS = 15.0
_RENEWALS_IN_A_LEASE = 10
_LEASE_TEXT = re.compile(rb"(?:[0-9a-f]{32} \d+\n)?")  # empty while it is being written

Confirm = Callable[[], None]  # raises if the lock has been lost


@contextmanager
def locked(location: Location) -> Iterator[Confirm]:
    with _locked_on_disk(location) if location.is_local else _leased(location) as confirm:
        yield confirm


def _busy(location: Location) -> DealprintsError:
    return DealprintsError(f"another build is writing {location.name}. Wait for it, or choose another --out.")


@contextmanager
def _locked_on_disk(location: Location) -> Iterator[Confirm]:
    try:
        os.makedirs(location.root, exist_ok=True)
        os.scandir(location.root).close()
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"cannot write to {location.name}: {cause}") from None
    with ExitStack() as stack:
        confirm: Confirm = lambda: None  # noqa: E731
        try:
            stack.enter_context(folder_lock(location.root, wait=False))
        except BlockingIOError:
            raise _busy(location) from None
        except OSError:  # some network filesystems cannot lock a folder
            confirm = stack.enter_context(_leased(location))
        yield confirm


@contextmanager
def _leased(location: Location) -> Iterator[Confirm]:
    lease, ended = _Lease(location), threading.Event()
    lease.take()

    def keep() -> None:
        while not ended.wait(LEASE_SECONDS / _RENEWALS_IN_A_LEASE):
            with suppress(DealprintsError):  # the build finds out when it confirms
                lease.renew()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield lease.renew
    finally:
        ended.set()
        keeper.join()
        with suppress(DealprintsError):
            lease.release()


class _Lease:
    """A file that its holder keeps rewriting. It expires by staying the same, so no two clocks must agree."""

    def __init__(self, location: Location) -> None:
        self._location, self._path = location, location.path(LEASE)
        self._holder = os.urandom(16).hex().encode()
        self._turn = threading.Lock()

    def take(self) -> None:
        if (seen := self._read()) is not None:
            if not _LEASE_TEXT.fullmatch(seen):
                raise InputError(f"{self._location.shown(LEASE)} is in the way, and is no build's lease")
            note(f"{self._location.name} has a lease; watching it for up to {LEASE_SECONDS:.0f} s")
            self._wait_out(seen)
        if self._location.protocol != "s3":
            self._location.fs.makedirs(self._location.root, exist_ok=True)
        self._write("create")
        if not self._is_ours():
            raise _busy(self._location)

    def renew(self) -> None:
        with self._turn:
            if not self._is_ours():
                raise DealprintsError(f"another build has taken over {self._location.name}; this one stops")
            self._write("overwrite")

    def release(self) -> None:
        if self._is_ours():
            self._remove()

    def _wait_out(self, seen: bytes) -> None:
        deadline = time.monotonic() + LEASE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(LEASE_SECONDS / _RENEWALS_IN_A_LEASE / 3)
            if (now := self._read()) is None:
                return
            if now != seen:
                raise _busy(self._location)
        self._remove()

    def _is_ours(self) -> bool:
        return (self._read() or b"").startswith(self._holder)

    def _read(self) -> bytes | None:
        return self._location.read_bytes(LEASE)

    def _write(self, mode: str) -> None:
        with self._location.failing_clearly(f"write to {self._location.name}"):
            try:
                self._location.fs.pipe_file(
                    self._path, b"%s %d\n" % (self._holder, time.time_ns()), mode=mode
                )
            except FileExistsError:
                raise _busy(self._location) from None

    def _remove(self) -> None:
        with self._location.failing_clearly(f"write to {self._location.name}"), suppress(FileNotFoundError):
            self._location.fs.rm_file(self._path)
