"""Times whole processes, for every benchmark."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

DEALPRINTS = str(Path(sys.executable).with_name("dealprints"))


@dataclass(frozen=True)
class Run:
    wall: float  # seconds
    cpu: float  # seconds, user and system, children included
    peak_mb: float  # resident memory of the process and its children together, sampled every 50 ms


def run(command: Sequence[object], **options: Any) -> Run:
    """Run a command to its end. Its output is dropped unless `options` for Popen say otherwise."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    before, start = os.times(), time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], **options)
    ended, samples = threading.Event(), [0]

    def watch() -> None:
        while not ended.wait(0.05):
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                samples.append(sum(each.memory_info().rss for each in [root, *root.children(recursive=True)]))

    threading.Thread(target=watch, daemon=True).start()
    status = process.wait()
    wall, after = time.perf_counter() - start, os.times()
    ended.set()
    if status:
        raise subprocess.CalledProcessError(status, process.args)
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Run(wall, cpu, max(samples) / 1e6)


def best_of(times: int, command: Sequence[object], **options: Any) -> Run:
    return min((run(command, **options) for _ in range(times)), key=lambda each: each.wall)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, a row at a time."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
