"""The process that runs one of jobs.py's jobs. See build.py for its parent."""

import os
import pickle
import sys
import threading
import time
import traceback
from contextlib import suppress

import psutil


def main() -> None:
    """The job comes pickled on standard input, and what it says goes to standard output."""
    answers = os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8", errors="replace")
    os.dup2(2, 1)  # the libraries print too

    def say(line: str) -> None:
        print(" ".join(line.split())[:400], file=answers)

    _step_aside()
    status = 0
    try:
        pickle.load(sys.stdin.buffer)(say)
    except Exception as error:  # noqa: BLE001 - the end of a process
        traceback.print_exc()
        say(f"failed {str(error) or repr(error)}")
        status = 1
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    os._exit(status)  # without a driver, TensorRT can crash as it unloads


def _step_aside() -> None:
    """Leave the CPU to the live picture, and never outlive the app."""
    me = psutil.Process()
    me.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(me.nice(), 5)))
    app = psutil.Process(int(sys.argv[1]))

    def follow() -> None:
        with suppress(psutil.NoSuchProcess):
            while app.is_running() and app.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


if __name__ == "__main__":
    main()
