"""The command line: the same engine calls as the window's."""

import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from cellocate_engine.cli.parser import build_parser


def main(arguments: Sequence[str]) -> int:
    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)

    from cellocate_engine import home
    from cellocate_engine.cli import analyses, housekeeping
    from cellocate_engine.cli.console import Console
    from cellocate_engine.errors import Cancelled, CellocateError, WeightsUnavailable, log_unexpected
    from cellocate_engine.formats.sheets import AmbiguousColumns
    from cellocate_engine.job import Job
    from cellocate_engine.library import offline_twin

    console = Console()
    job = Job(options.threads, getattr(options, "scheduler", None), console.progress, console.tell)
    # Stopping through the job ends BLAST's processes and removes temporary files.
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda *_: job.cancel()) for number in stops}
    try:
        home.tidy()
        (analyses.COMMANDS | housekeeping.COMMANDS)[options.command](options, job, console)
        console.clear()
        sys.stdout.flush()
        return 0
    except Cancelled:
        console.tell("cellocate: cancelled. Finished profiles and embeddings are kept; run it again to resume.")
        return 130
    except WeightsUnavailable as error:
        offline = f"--model {twin}" if (twin := offline_twin(getattr(options, "model", ""))) else "--method sequence"
        message = (
            f"{error} Give them with `cellocate models weights FOLDER`, or use {offline}, which needs no download."
        )
    except AmbiguousColumns as error:
        message = f"{error} Choose with --id-column, --location-column and --sequence-column."
    except CellocateError as error:
        message = str(error)
    except BrokenPipeError:
        return 1
    except Exception as error:
        message = f"unexpected error ({type(error).__name__}: {error})."
        with suppress(CellocateError):
            log_unexpected(error, home.log_file())
            message += f" Details are in {home.log_file()}"
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    console.tell(f"cellocate: {message}")
    return 1
