"""The `cellocate` command: the window with no arguments, the command line with some."""

import io
import os
import sys
import threading


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # an ID may hold letters that the console lacks
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # jobs spread their own work over the cores
    if sys.argv[1:]:
        from cellocate_engine.cli import main as run_command

        status = run_command(sys.argv[1:])
    else:
        from cellocate_gui.app import run_window

        status = run_window()
    # A cancelled fit cannot be interrupted inside its library, and Python would wait for it to end.
    if any(thread.name.startswith("cellocate") for thread in threading.enumerate()):
        os._exit(status)
    sys.exit(status)
