"""One rising clock for a stream whose timestamps restart or leap, as in joined recordings."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import av
import numpy as np
from av.container import InputContainer

from gatcaru.media.packets import packets_of

_STEP_BACK_S = 0.1  # Decoding times only rise, but for rounding and a frame's two fields.
_LEAP_TO_KEYFRAME_S = 1.0  # A new recording begins with a keyframe.
_LEAP_S = 10.0  # Elsewhere a shorter gap is lost data, and keeps its length.
_INTERLEAVE_S = 1.5  # Sound is stored at most this far from its picture.

MPEG_STREAMS = ("mpegts", "mpeg")
"""Containers without an index, whose clock may do anything."""
MATROSKA = "matroska,webm"
"""Its clock may restart, where files were joined, but a gap in it is a pause."""


@dataclass(frozen=True)
class Part:
    """A stretch of the file in which the clock runs steadily."""

    position: int
    """Of its first picture packet, in bytes."""
    offset_s: float
    """What is added to its timestamps."""
    end_s: float
    """When its picture ends, with the offset added."""


class StreamClock:
    """The parts and keyframes of a stream, found by reading it once without decoding.

    Each part is laid where the one before ends. The first keeps the file's own times.
    """

    def __init__(self, container: InputContainer, video_index: int, frame_s: float) -> None:
        self._video_index = video_index
        picture, sound = _read(container, video_index, frame_s)
        positions, decoded_s, shown_s, ends_s, keys, stamped = picture.T
        self.parts: list[Part] = []
        offsets_s = np.zeros(len(picture))
        if container.format.name in MPEG_STREAMS:
            breaks = (np.diff(decoded_s) < -_STEP_BACK_S) | _leaps(picture, sound, frame_s)
        else:
            # Other frames may be stored far out of order, but a keyframe never lies in the past.
            breaks = (np.diff(shown_s) < -_STEP_BACK_S) & (keys[1:] > 0)
        for first, stop in pairwise([0, *np.flatnonzero(breaks) + 1, len(picture)]):
            offset_s = self.parts[-1].end_s - shown_s[first] if self.parts else 0.0
            offsets_s[first:stop] = offset_s
            end_s = ends_s[first:stop].max(initial=-np.inf) + offset_s
            self.parts.append(Part(int(positions[first]), float(offset_s), float(end_s)))
        self._starts = [part.position for part in self.parts]
        self._positions, self._decoded_s = positions.copy(), decoded_s + offsets_s
        usable = (keys * stamped).astype(bool)
        self._key_positions = positions[usable]
        self._keys_s = np.maximum.accumulate((shown_s + offsets_s)[usable])

    def keyframe_before(self, time_s: float) -> tuple[int, float] | None:
        """The byte position and time of the last keyframe that is shown by `time_s`."""
        index = int(np.searchsorted(self._keys_s, time_s, "right")) - 1
        return None if index < 0 else (int(self._key_positions[index]), float(self._keys_s[index]))

    def retime(self, packets: Iterable[av.Packet], position: int = 0) -> Iterator[av.Packet]:
        """Put packets, which are read from byte `position` on, on the one clock."""
        if len(self.parts) == 1:
            yield from packets
            return
        positions: dict[int, int] = {}  # Only the first frame of a pack states its position.
        for packet in packets:
            ticks = packet.dts if packet.pts is None else packet.pts
            if packet.pos is not None:
                positions[packet.stream_index] = packet.pos
            if ticks is not None and packet.time_base:
                tick_s = float(packet.time_base)
                is_picture = packet.stream_index == self._video_index
                at = positions.get(packet.stream_index, position)
                part = self._part(at, None if is_picture else ticks * tick_s)
                if part is not self.parts[-1]:
                    left_s = part.end_s - ticks * tick_s - part.offset_s
                    if left_s <= 0 and not is_picture:
                        continue  # It would be heard over the next part.
                    if left_s < 0.5:
                        packet.is_corrupt = False  # A join breaks the count of packets.
                shift = round(part.offset_s / tick_s)
                packet.pts = None if packet.pts is None else packet.pts + shift
                packet.dts = None if packet.dts is None else packet.dts + shift
            yield packet

    def _part(self, position: int, sound_s: float | None) -> Part:
        """The part at a position or, for sound stored beside a join, the one that its time fits."""
        index = max(0, bisect_right(self._starts, position) - 1)
        if sound_s is None:
            return self.parts[index]
        now_s = self._decoded_s[max(0, self._positions.searchsorted(position, "right") - 1)]

        def misfit_s(part: Part) -> float:
            return max(_INTERLEAVE_S, abs(sound_s + part.offset_s - now_s))

        return min([self.parts[index], *self.parts[max(0, index - 1) : index + 2]], key=misfit_s)


def ends_as_stated(container: InputContainer, video_index: int) -> bool:
    """Whether a Matroska file has a duration, and no further file joined on behind it."""
    if not container.duration:
        return False
    with suppress(av.FFmpegError):
        container.seek(container.duration)
    latest_s = -np.inf
    for packet in packets_of(container, container.streams[video_index]):
        if packet.pts is not None and packet.time_base:
            time_s = packet.pts * float(packet.time_base)
            if packet.is_keyframe and time_s < latest_s - _STEP_BACK_S:
                return False
            latest_s = max(latest_s, time_s)
    return True


def _read(
    container: InputContainer, video_index: int, frame_s: float
) -> tuple[np.ndarray, np.ndarray]:
    """A row for each picture packet, and the position and length of each sound packet.

    A picture row holds the position, the times of decoding, showing and ending, whether it is
    a keyframe, and whether the file itself states its position and time.
    """
    picture, sound = array("d"), array("d")
    streams = [container.streams[video_index], *container.streams.audio[:1]]
    has_decoding_times = container.format.name in MPEG_STREAMS  # FFmpeg only guesses Matroska's.
    position, decoded_s, delay_s = 0, -frame_s, 0.0
    for packet in packets_of(container, *streams):
        if not packet.size or not packet.time_base:
            continue
        tick_s = float(packet.time_base)
        lasts_s = (packet.duration or 0) * tick_s
        if packet.stream_index != video_index:
            sound.extend((packet.pos or (sound[-2] if sound else 0), lasts_s))
            continue
        position = position if packet.pos is None else packet.pos
        ticks = packet.dts if has_decoding_times and packet.dts is not None else packet.pts
        decoded_s = decoded_s + frame_s if ticks is None else ticks * tick_s
        shown_s = decoded_s + delay_s if packet.pts is None else packet.pts * tick_s
        if packet.is_keyframe:
            delay_s = min(shown_s - decoded_s, frame_s)
        end_s = max(shown_s, decoded_s + delay_s) + (lasts_s or frame_s)
        stamped = packet.pos is not None and packet.pts is not None
        picture.extend((position, decoded_s, shown_s, end_s, packet.is_keyframe, stamped))
    return np.reshape(picture, (-1, 6)), np.reshape(sound, (-1, 2))


def _leaps(picture: np.ndarray, sound: np.ndarray, frame_s: float) -> np.ndarray:
    """Whether the clock leaps after each picture packet, with nothing heard meanwhile."""
    positions, decoded_s, _, _, keys, _ = picture.T
    steps_s = np.diff(decoded_s)
    heard_s = np.r_[0, sound[:, 1].cumsum()][np.searchsorted(sound[:, 0], positions)]
    least_s = np.maximum(np.where(keys[1:], _LEAP_TO_KEYFRAME_S, _LEAP_S), 3 * frame_s)
    return (steps_s > least_s) & (np.diff(heard_s) < steps_s / 2)
