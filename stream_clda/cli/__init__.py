"""The command line. Commands import what they need when they run, so that help is instant."""

import gc
import os
import sys
from contextlib import suppress
from io import TextIOWrapper

from stream_clda.errors import UserError

_INTERRUPTED = 130


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would only spin beside ours
    gc.set_threshold(50_000)
    from stream_clda.cli.app import run_command
    from stream_clda.cli.terminal import log_to_terminal, say

    log_to_terminal()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # its encoding may lack some of a post's letters
    try:
        run_command(sys.argv[1:])
    except UserError as error:
        say(f"Error: {error}")
        _leave(1)
    except OSError as error:
        say(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
        _leave(1)
    except KeyboardInterrupt:
        _leave(_INTERRUPTED)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            _leave(_INTERRUPTED)
        raise


def _leave(code: int) -> None:
    """Exit without waiting for fits that nobody needs. The state is closed by now."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)
