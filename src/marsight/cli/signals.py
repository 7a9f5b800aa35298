"""Ctrl-C and SIGTERM unwind a command, so that it saves what is finished and removes what is not."""

import os
import signal
import sys
import traceback
from types import FrameType


def stop_cleanly() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # as it is for a job in the background
            signal.signal(number, _stop)


def _stop(number: int, frame: FrameType | None) -> None:
    # A compiled library that is interrupted while it loads gives a traceback of its own, or aborts.
    if any("importlib._bootstrap" in caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame)):
        os._exit(128 + number)
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    sys.exit(128 + number)
