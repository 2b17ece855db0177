"""Timing one run of the command line, as a whole process."""

import os
import resource
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: int
    status: int
    output: str
    cpu_seconds: float


def measure(*arguments, folder, memory_cap=None, program=(sys.executable, "-m", "lineagec")):
    def cap():
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_AS, (memory_cap, memory_cap))

    with (folder / ".output").open("w+") as output:
        started = time.perf_counter()
        command = [*program, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        code, busy = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
        return Cost(seconds, usage.ru_maxrss // 1024, code, output.read(2000), busy)


def succeeded(cost):
    if cost.status:
        sys.exit(cost.output)
    return cost


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
