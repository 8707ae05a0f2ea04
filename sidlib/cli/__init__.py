"""The `sidlib` command. Each command imports what it needs only once it is chosen."""

import _thread
import io
import logging
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from sidlib.cli.arguments import parser
from sidlib.cli.output import complain
from sidlib.errors import InputError

INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports the two signals


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 if all went well, 1 if any input was bad."""
    options = parser().parse_args(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # names in any script, under any locale
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        return _run(options)
    except InputError as error:
        for line in str(error).split("\n"):
            complain(line)
    except BrokenPipeError:  # as with `| head`; the exit must not try to flush again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyboardInterrupt:
        complain("interrupted; run the same command again to resume")
        return INTERRUPTED
    return 1


def _interrupt(number: int, frame: object) -> None:
    """Stop the command. Library code can swallow the exception, so keep trying until it ends."""
    again = threading.Timer(0.2, _thread.interrupt_main, [signal.SIGTERM])
    again.daemon = True
    again.start()
    if number == signal.SIGINT or sys.exception() is None:  # else it is tidying up already
        raise KeyboardInterrupt


def _run(options: Namespace) -> int:
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGINT):
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, _interrupt))
        log, handler = logging.getLogger("sidlib"), logging.StreamHandler()
        log.setLevel(logging.INFO)
        log.addHandler(handler)
        stack.callback(log.removeHandler, handler)
        if getattr(options, "scheduler", None):
            from sidlib.parallel import cluster

            stack.enter_context(cluster(options.scheduler))
            options.jobs = -1
        command = getattr(import_module(f"{__name__}.{options.module}"), options.command)
        return int(command(options) or 0)
