"""Splitting H.264 and HEVC into closed groups of pictures, each of which decodes by itself."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import av

_START_CODE = re.compile(b"\0\0\1")


@dataclass(frozen=True)
class NalReader:
    """Reads the NAL units with which the packets of an H.264 or HEVC stream begin."""

    hevc: bool
    length_bytes: int
    """MP4 and Matroska put its length before each unit. With 0, start codes stand there."""

    @classmethod
    def of(cls, codec: av.VideoCodecContext) -> Self:
        """The reader for a stream."""
        hevc, header = codec.name == "hevc", codec.extradata or b""
        sizes = header[21 if hevc else 4 :] if header.startswith(b"\1") else b""
        return cls(hevc, (sizes[0] & 3) + 1 if sizes else 0)

    @property
    def parameter_sets(self) -> set[int]:
        """The kinds of unit that tell a decoder how to read the frames."""
        return {32, 33, 34} if self.hevc else {7, 8}

    def kinds(self, packet: av.Packet) -> set[int]:
        """The kinds of a packet's units, up to its first slice."""
        found = set()
        for header in self._headers(memoryview(packet)):
            found.add(kind := header >> 1 & 63 if self.hevc else header & 31)
            if kind < (32 if self.hevc else 6):
                break
        return found

    def is_idr(self, packet: av.Packet) -> bool:
        """Whether neither this frame nor a later one refers to an earlier frame."""
        return packet.is_keyframe and bool(self.kinds(packet) & ({19, 20} if self.hevc else {5}))

    def _headers(self, data: memoryview) -> Iterator[int]:
        if not (size := self.length_bytes):
            yield from (data[code.end()] for code in _START_CODE.finditer(data[:-1]))
            return
        place = 0
        while place + size < len(data):
            yield data[place + size]
            place += size + int.from_bytes(data[place : place + size])


def closed_groups(
    packets: Iterable[av.Packet], reader: NalReader, fewest: int
) -> Iterator[Iterator[av.Packet]]:
    """The packets in groups of at least `fewest`, which a new decoder would decode alike."""
    number, count, latest, header_suffices = 0, 0, -math.inf, True

    def group_of(packet: av.Packet) -> int:
        nonlocal number, count, latest, header_suffices
        own_sets = reader.parameter_sets & reader.kinds(packet)
        # Once parameters have come among the frames, the file's header may no longer be right.
        header_suffices &= not (own_sets or packet.has_sidedata("new_extradata"))
        complete = header_suffices or own_sets == reader.parameter_sets
        follows = packet.pts is not None and packet.pts > latest
        if count >= fewest and complete and follows and reader.is_idr(packet):
            number, count = number + 1, 0
        count, latest = count + 1, math.inf if packet.pts is None else max(latest, packet.pts)
        return number

    return (group for _, group in groupby((p for p in packets if p.size), group_of))
