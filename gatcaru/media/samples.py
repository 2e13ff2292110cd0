"""The first pass over a picture: each decoded frame's thumbnail, and the frames that are wanted.

Threads that share one decoder mostly wait for each other, since the frames that they could decode
at once are the very ones that are skipped. So groups of pictures are decoded side by side instead.
"""

from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from queue import Empty, SimpleQueue

import av
import numpy as np

from gatcaru.media.container import open_container
from gatcaru.media.frames import DecodeLog, FrameDecoder, Wanted
from gatcaru.media.gops import closed_groups
from gatcaru.media.parts import workers_for
from gatcaru.media.picture import FrameConverter, Thumbnailer
from gatcaru.media.source import Source
from gatcaru.threads import Part, cores, in_order

_FEWEST_PACKETS, _MOST_PACKETS = 24, 600  # In a group that is left to one thread.
_GROUP_BYTES = 64_000_000  # Of its packets, and of its pictures.


@dataclass(frozen=True)
class Sample:
    """A decoded frame, which stands until the next decoded one."""

    start_s: float
    end_s: float
    thumbnail: np.ndarray
    picture: np.ndarray | None
    """RGB, (size, size, 3). It is there if the frame is wanted, or is the last."""


class _Sampler:
    """A decoder with its converters, for one thread at a time."""

    def __init__(self, source: Source, decoder: FrameDecoder, size: int) -> None:
        self.decoder = decoder
        self._convert, self._thumbnail = FrameConverter(source, (size, size)), Thumbnailer()

    def samples(self, packets: Iterable[av.Packet], wanted: Wanted) -> Iterator[Sample]:
        for shown in self.decoder.decode(packets, wanted):
            picture = None
            if shown.last or wanted(shown.start_s, shown.end_s):
                picture = self._convert(shown.frame).to_ndarray().copy()
            yield Sample(shown.start_s, shown.end_s, self._thumbnail(shown.frame), picture)


def samples_of(
    source: Source, packets: Iterable[av.Packet], size: int, wanted: Wanted, log: DecodeLog
) -> Generator[Sample]:
    """Decode all of a picture's packets. What is skipped or damaged is added to `log`."""
    workers = workers_for([source])
    # In a short video, a long group is better decoded by all the cores together.
    share = round((source.stated_s or 0) / source.frame_s / (2 * workers)) or _MOST_PACKETS
    most = min(share, _MOST_PACKETS, _GROUP_BYTES // (3 * size * size))
    idle: dict[bool, SimpleQueue[_Sampler]] = {True: SimpleQueue(), False: SimpleQueue()}

    def borrow(brief: bool) -> _Sampler:
        try:
            return idle[brief].get_nowait()
        except Empty:
            # A skipped frame takes a thread's turn too, so the usual number leaves cores idle.
            shared = min(16, 4 * cores()) if source.skippable else 0
            threads = cores() // workers if brief else shared
            container = stack.enter_context(open_container(source.path))
            return _Sampler(source, FrameDecoder(source, container, threads, log), size)

    def decode(group: Iterable[av.Packet], brief: bool) -> Iterator[Sample]:
        yield from (sampler := borrow(brief)).samples(group, wanted)
        idle[brief].put(sampler)

    def parts() -> Iterator[Part[Sample]]:
        if not source.nal_reader:
            yield Part(decode(packets, False), False)
            return
        for group in closed_groups(packets, source.nal_reader, _FEWEST_PACKETS):
            first, rest = _up_to(group, most), list(islice(group, 1))
            yield Part(decode(chain(first, rest, group if rest else ()), not rest), not rest)

    with ExitStack() as stack, closing(in_order(parts(), workers)) as samples:
        held = None
        for sample in samples:
            if held:  # A group's last frame stands until the next group's first.
                yield replace(held, end_s=sample.start_s)
            held = sample
        if held:
            yield held


def _up_to(packets: Iterator[av.Packet], count: int) -> list[av.Packet]:
    taken, room = [], _GROUP_BYTES
    for packet in islice(packets, count):
        taken.append(packet)
        if (room := room - packet.size) < 0:
            break
    return taken
