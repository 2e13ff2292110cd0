"""The command line: arguments, progress and messages. Jobs are imported only when they run."""

import atexit
import gc
import io
import logging
import os
import sys

import click

from gatcaru import __version__
from gatcaru.cli import datasets, videos
from gatcaru.cli.console import console
from gatcaru.cli.review import review
from gatcaru.errors import failure


@click.group(
    commands=[*videos.COMMANDS, review, *datasets.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="gatcaru")
@click.option("-v", "--verbose", is_flag=True, help="Show the traceback of each error.")
def commands(verbose: bool) -> None:
    """Watch and listen to a video; get scored scenes, captions, a short text and a cut."""
    logging.getLogger("gatcaru").setLevel(logging.DEBUG if verbose else logging.INFO)


def main() -> None:
    """Exits with 1 after a failure, 2 after wrong arguments, and 130 after Ctrl-C."""
    _tune_process()
    try:
        commands(prog_name="gatcaru", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        click.echo("Stopped. Run the same command to go on.", err=True)
        sys.exit(130)
    except Exception as error:
        with console():
            logging.getLogger("gatcaru").error("Error: %s", failure(None, error))
        sys.exit(1)


def _tune_process() -> None:
    """Settings of the whole process, which only a program may change, and not a library."""
    # Decoding and the models share the cores, so a waiting thread must neither spin nor starve.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    # Models load from the disk too quickly to need a bar. Downloads draw their own.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    sys.setswitchinterval(0.0005)
    # Importing torch makes a million objects, which the collector would visit again and again.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
