"""Carries a file's sound into a new file, in step with the pictures being written."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypeAlias

import av
from av.container import InputContainer, OutputContainer

from app.media.reader import timing_of
from app.media.timing import SHORTEST_GAP

Packet: TypeAlias = "av.Packet[Any]"  # it is generic only in the stubs
PLAY_IN_MP4 = {"aac", "mp3", "ac3", "eac3", "alac"}
AAC_RATES = {8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000}


class Soundtrack:
    """Every sound track: copied if the new container plays it, else as AAC, or FLAC in Matroska."""

    def __init__(self, source: InputContainer, target: OutputContainer) -> None:
        self._target = target
        self._tracks = {
            stream.index: self._add(stream)
            for stream in source.streams.audio
            if stream.codec_context
        }
        self._timings = {  # a muxer needs rising stamps, but an encoder takes tiny packets
            index: timing_of(source, SHORTEST_GAP * copied)
            for index, (_, copied) in self._tracks.items()
        }
        self._packets: Iterator[Packet] = (
            source.demux(list(self._tracks)) if self._tracks else iter(())
        )
        self._time = -math.inf

    def copy_until(self, time: float) -> None:
        while self._time < time and (packet := next(self._packets, None)) is not None:
            track, copied = self._tracks[packet.stream.index]
            if packet.size and packet.time_base:
                stamp = None if packet.pts is None else float(packet.pts * packet.time_base)
                lasts = float((packet.duration or 0) * packet.time_base)
                self._time = self._timings[packet.stream.index].place(stamp, lasts)
                packet.pts = packet.dts = round(self._time / packet.time_base)
            if not copied:
                self._recode(packet, track)
            elif packet.size:
                packet.stream = track
                self._target.mux(packet)

    def finish(self) -> None:
        self.copy_until(math.inf)
        for track, copied in self._tracks.values():
            if not copied:
                self._target.mux(track.encode(None))

    def _add(self, stream: av.AudioStream) -> tuple[av.AudioStream, bool]:
        codec = stream.codec_context
        lossless = self._target.format.name == "matroska"
        if not lossless and codec.codec.canonical_name in PLAY_IN_MP4:
            return self._target.add_stream_from_template(stream), True
        rate = codec.sample_rate if lossless or codec.sample_rate in AAC_RATES else 48000
        track = self._target.add_stream("flac" if lossless else "aac", rate)
        assert isinstance(track, av.AudioStream)
        track.codec_context.layout = f"{codec.layout.nb_channels}c"  # the usual for that many
        if not lossless:
            track.codec_context.bit_rate = min(96_000, 4 * rate) * codec.layout.nb_channels
        elif codec.format is not None and codec.format.bits > 16:
            track.codec_context.format = "s32"
        return track, False

    def _recode(self, packet: Packet, track: av.AudioStream) -> None:
        with suppress(av.InvalidDataError):  # a broadcast starts and ends in mid-packet
            for sound in packet.decode():
                assert isinstance(sound, av.AudioFrame)
                self._target.mux(track.encode(sound))
