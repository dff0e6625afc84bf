"""Makes the kinds of file that phones, cameras and editors write, and that trip readers up."""

import struct
from fractions import Fraction

import av
import cv2
import numpy as np
from PIL import Image, ImageCms
from pillow_heif import register_heif_opener

from tests.clips import encode
from tests.pictures import flat, scene

MOVING = [scene(96, 64, time) for time in range(12)]
P3_COLOURANTS = {
    b"rXYZ": (0.5151, 0.2412, -0.0011),
    b"gXYZ": (0.2920, 0.6922, 0.0419),
    b"bXYZ": (0.1571, 0.0666, 0.7841),
}


def display_p3():
    """sRGB's ICC profile, with the wider primaries."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for tag, xyz in P3_COLOURANTS.items():
        [offset] = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(65536 * each) for each in xyz))
    return bytes(profile)


def picture(path, first, *rest, **options):
    register_heif_opener()
    if rest:
        options |= {"save_all": True, "append_images": list(map(Image.fromarray, rest))}
    Image.fromarray(first).save(path, **options)
    return path


def exr(path, light):
    with av.open(path, "w", "image2", container_options={"update": "1"}) as container:
        video = container.add_stream("exr", 25, width=32, height=16, pix_fmt="gbrpf32le")
        frame = av.VideoFrame.from_ndarray(np.full((16, 32, 3), light, np.float32), "gbrpf32le")
        container.mux(video.encode(frame) + video.encode(None))
    return path


def circle(width, height, pixel_shape=1):
    """White, and round once its pixels are square."""
    pixels = flat(60, width, height)
    axes = round(30 / pixel_shape), 30
    return cv2.ellipse(pixels, (width // 2, height // 2), axes, 0, 0, 360, (255, 255, 255), -1)


def joined(path, *parts):
    """Transport streams play one after another."""
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def remuxed(path, *parts):
    """Their pictures' packets, one after another, as they are."""
    with av.open(path, "w") as target:
        video, count = None, 0
        for part in parts:
            with av.open(part) as source:
                video = video or target.add_stream_from_template(source.streams.video[0], True)
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.time_base, packet.stream = Fraction(1, 25), video
                        packet.pts, packet.dts, packet.duration = count, count, 1
                        count += 1
                        target.mux(packet)
    return path


def cropped_mov(path, pixels, width, height, across, down):
    """With a clean aperture of that size, that far from the middle."""
    encode(path, "libx264", [pixels] * 2, max_b_frames=0)
    data = bytearray(path.read_bytes())
    box = struct.pack(">I4s8i", 40, b"clap", width, 1, height, 1, across, 1, down, 1)
    at = data.rindex(b"moov")  # it comes last, so no sample moves
    for name in (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"):
        at = data.index(name, at)
        struct.pack_into(">I", data, at - 4, int.from_bytes(data[at - 4 : at]) + len(box))
    at = data.index(b"avcC", at) - 4
    path.write_bytes(data[:at] + box + data[at:])
    return path


def spoilt(path, numbers):
    """Those of an MP4's frames get a length that runs past their end."""
    with av.open(path) as container:
        places = [packet.pos for packet in container.demux(video=0) if packet.size]
    data = bytearray(path.read_bytes())
    for number in numbers:
        data[places[number] : places[number] + 4] = b"\x7f\xff\xff\xff"
    path.write_bytes(data)
    return path


def with_sound(path, *tracks, seconds=1, adjust=None):
    """A track is (codec, layout, rate, pitch in Hz). `adjust` is given the container first."""
    with av.open(path, "w") as container:
        video = container.add_stream("libx264", 25, width=64, height=48)
        streams = [container.add_stream(c, rate, layout=layout) for c, layout, rate, _ in tracks]
        late_packets = adjust(container) if adjust else None
        for index in range(25 * seconds):
            frame = av.VideoFrame.from_ndarray(flat(5 * index % 250), "rgb24")
            frame.pts = index
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        for stream, (_, _, rate, pitch) in zip(streams, tracks, strict=True):
            wave = 0.3 * np.sin(2 * np.pi * pitch * np.arange(rate * seconds) / rate)
            samples = np.tile(wave.astype(np.float32), (stream.layout.nb_channels, 1))
            tone = av.AudioFrame.from_ndarray(samples, "fltp", stream.layout.name)
            tone.sample_rate, tone.pts = rate, 0
            container.mux(stream.encode(tone) + stream.encode(None))
        container.mux(late_packets or [])
    return path


def labelled(path):
    """Three named sound tracks, the second the default; two chapters, subtitles and a title."""

    def label(container):
        container.metadata["title"] = "Opening night"
        names = ("Game", "deu"), ("Mix", "eng"), ("Mic", "fra")
        for stream, (title, language) in zip(container.streams.audio, names, strict=True):
            stream.metadata.update(title=title, language=language)
            stream.disposition = int(title == "Mix")
        tick = Fraction(1, 1000)
        container.set_chapters(
            [
                {"id": 1, "start": 0, "end": 500, "time_base": tick, "metadata": {"title": "One"}},
                {
                    "id": 2,
                    "start": 500,
                    "end": 999,
                    "time_base": tick,
                    "metadata": {"title": "Två"},
                },
            ]
        )
        container.add_attachment("font.ttf", "font/ttf", b"glyphs")
        line = av.Packet("Héllo".encode())
        line.stream = container.add_mux_stream("subrip", time_base=tick)
        line.pts, line.dts, line.duration, line.time_base = 200, 200, 600, tick
        return [line]

    tones = [("aac", "mono", 48000, pitch) for pitch in (300, 600, 900)]
    return with_sound(path, *tones, adjust=label)


def pitch_of(samples, rate):
    return round(np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples), -1)
