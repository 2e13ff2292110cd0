"""Reading a file's packets as far as they go, and when each is played."""

from collections.abc import Iterator
from contextlib import suppress

import av
from av.container import InputContainer


def packets_of(container: InputContainer, *streams: av.stream.Stream) -> Iterator[av.Packet]:
    """Packets up to the end of the file or of its readable part; of all streams by default."""
    # PyAV raises IndexError at the end of a file in which a stream appeared midway.
    with suppress(av.FFmpegError, IndexError):
        yield from container.demux(*streams)


def played_at_s(packet: av.Packet) -> float:
    """When a packet is played."""
    return (packet.pts or 0) * float(packet.time_base or 0)
