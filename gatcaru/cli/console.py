"""Progress and logs, on stderr."""

import logging
import re
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from gatcaru.progress import Progress

_LOG_EVERY_S = 15
_BAR = "{desc}: {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} left"


def printable(text: str) -> str:
    """Names and subtitles must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


@contextmanager
def console() -> Iterator[Progress]:
    """Show gatcaru's log, and give a hook that draws bars; in a file, a line now and then."""
    from tqdm import tqdm

    bars: dict[str, tqdm] = {}
    told: dict[str, tuple[float, float]] = {}  # When a stage began, and was last reported.
    reached: dict[str, float] = {}

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tqdm.write(printable(record.getMessage()), sys.stderr)
            if record.exc_info:
                for line in "".join(traceback.format_exception(*record.exc_info)).splitlines():
                    tqdm.write(printable(line), sys.stderr)

    def draw(stage: str, done: float, total: float | None) -> None:
        # Bars nest: when one moves, those that began after it have finished.
        while stage in bars and next(reversed(bars)) != stage:
            bars.popitem()[1].close()
        if stage not in bars:
            shape = _BAR if total else "{desc}: {elapsed}"
            bars[stage] = tqdm(desc=stage, total=total, leave=False, bar_format=shape)
        bars[stage].update(min(done, total or done) - bars[stage].n)
        if total and done >= total:
            bars.pop(stage).close()

    def tell(stage: str, done: float, total: float | None) -> None:
        now = time.monotonic()
        if done <= reached.get(stage, done):  # It has begun, or begun again.
            told[stage] = now, now
        reached[stage], (began, last) = done, told[stage]
        if total and done < total and now - last > _LOG_EVERY_S:
            told[stage] = began, now
            print(
                tqdm.format_meter(
                    done,
                    total,
                    now - began,
                    prefix=stage,
                    bar_format=_BAR.replace("|{bar:30}|", ","),
                ),
                file=sys.stderr,
            )

    logger, handler = logging.getLogger("gatcaru"), Handler()
    logger.addHandler(handler)
    try:
        yield draw if sys.stderr.isatty() else tell
    finally:
        logger.removeHandler(handler)
        for bar in reversed(bars.values()):
            bar.close()


def show(line: str = "") -> None:
    """Print a result to stdout without tearing a bar."""
    from tqdm import tqdm

    tqdm.write(printable(line), sys.stdout)
