"""The command that opens the review app."""

from pathlib import Path
from typing import Any

import click

from gatcaru.cli.console import console
from gatcaru.cli.videos import device_option


@click.command()
@click.argument("directory", metavar="[DIR]", type=Path, default="summaries")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", default=0, help="By default a free one."
)
@click.option("--browser/--no-browser", default=True, help="Open the page, or only print its URL.")
@click.option("--captioner", help="For newly kept scenes; by default each summary's own.")
@device_option
def review(**options: Any) -> None:
    """See what was dropped, fix the cuts and label videos, in the browser."""
    from gatcaru.web.server import review

    with console():
        review(**options)
