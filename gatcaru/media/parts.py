"""Working on pieces of videos side by side, each share with a decoder of its own."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from gatcaru.media.seek import seek_points
from gatcaru.media.source import Piece, Source
from gatcaru.threads import Part, cores, in_order

_PIXELS_AT_ONCE = 34_000_000  # Four decoders of 4K. Each holds several frames.
_PARTS_A_WORKER = 4


def workers_for(sources: Iterable[Source]) -> int:
    """How many decoders may be at work on these videos at once."""
    pixels = max((source.size[0] * source.size[1] for source in sources), default=1)
    return max(1, min(cores(), _PIXELS_AT_ONCE // pixels, 16))


def in_parts[T](
    pieces: Sequence[Piece],
    work: Callable[[slice, int], Iterator[T]],
    sizes: Sequence[float],
    most: float,
) -> Iterator[T]:
    """The results of some work on all the pieces, in order.

    Args:
        pieces: Neighbouring pieces of one video are in order and do not overlap.
        work: A generator that is given some of the pieces, and a number of threads to use.
        sizes: How much work each piece is, in any unit.
        most: The most work whose results may be held in memory.
    """
    workers, total = workers_for(source for source, _ in pieces), sum(sizes) or 1
    enough = min(most / 2, total / (workers * _PARTS_A_WORKER))

    def parts() -> Iterator[Part[T]]:
        start = 0
        for stop in _breaks(pieces):
            size = sum(sizes[start:stop])
            if size >= enough or stop == len(pieces):
                # With 0, FFmpeg takes all the cores, as a part that is most of the work should.
                alone = size > most or size > total / 2
                threads = 0 if alone else max(cores() // workers, int(cores() * size / total))
                yield Part(work(slice(start, stop), threads), size <= most)
                start = stop

    return in_order(parts(), workers)


def _breaks(pieces: Sequence[Piece]) -> Iterator[int]:
    """The places between pieces, and after the last, where no frame need be decoded twice."""
    first = 0
    for source, own in groupby(pieces, itemgetter(0)):
        spans = [span for _, span in own]
        yield from (first + index for index in seek_points(source, spans))
        yield (first := first + len(spans))
