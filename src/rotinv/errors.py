"""The one error that users are meant to see."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class RotinvError(ValueError):
    """Bad input or a failed run. The message names the cause, so commands print it without a traceback."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Ends a command with the message of a RotinvError, and quietly on Ctrl-C."""
    try:
        yield
    except RotinvError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
