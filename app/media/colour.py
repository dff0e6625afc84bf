"""From a decoded picture, of any range, matrix, depth or brightness, to 8-bit BT.709 RGB."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from app.arrays import Array, Pixels

# Codes of ITU-T H.273, which FFmpeg uses.
UNSPECIFIED, BT2020, PQ, HLG = 2, 9, 16, 18
EXACT = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
QUICK = Interpolation.BILINEAR  # a tenth of the time, and about a level darker

WHITE, HLG_PEAK = 203, 1000  # nits: HDR's paper white, and the display that HLG is graded for
GAMMA = 2.4  # of a standard video display
KNEE = 0.2  # of paper white. Darker light is kept, and all that is brighter shares what is left.
LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]], np.float32)
TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def to_rgb(picture: av.VideoFrame, reformatter: VideoReformatter, *, quick: bool) -> Pixels:
    """Transparency is laid on white."""
    deep = picture.color_trc in (PQ, HLG) or picture.color_primaries == BT2020
    clear = picture.format.has_palette or any(c.is_alpha for c in picture.format.components)
    # Like players, take untagged HD video for BT.709. JPEG is always BT.601, and says so.
    is_hd = picture.width >= 1280 or picture.height >= 720
    pixels = reformatter.reformat(
        picture,
        format="rgb48le" if deep else "rgba" if clear else "rgb24",
        src_colorspace=Colorspace.ITU709 if picture.colorspace == UNSPECIFIED and is_hd else None,
        interpolation=QUICK if quick else EXACT,
        threads=1,
    ).to_ndarray()
    if deep:
        return _tone_mapped(pixels, picture.color_trc, wide=picture.color_primaries != 1)
    return _on_white(pixels) if clear else pixels


def _on_white(rgba: Pixels) -> Pixels:
    cover = cv2.cvtColor(rgba[..., 3], cv2.COLOR_GRAY2RGB)
    return 255 - cv2.multiply(255 - rgba[..., :3], cover, scale=1 / 255)


def _tone_mapped(signal: Array, transfer: int, *, wide: bool) -> Pixels:
    """The curve is fixed, so that nothing pumps, and scales all channels alike, so hues stay."""
    light = _light_of(transfer).take(signal)
    if transfer == HLG:  # which records the scene's light, for the display to add contrast to
        light *= cv2.pow(cv2.transform(light, LUMINANCE), 0.2)[..., None] * (HLG_PEAK / WHITE)
    if wide:
        light = np.maximum(cv2.transform(light, TO_BT709), 0)
    if transfer in (PQ, HLG):
        red, green, blue = cv2.split(light)
        peak = np.maximum(cv2.max(cv2.max(red, green), blue), KNEE)
        light *= ((1 - (1 - KNEE) ** 2 / (peak + 1 - 2 * KNEE)) / peak)[..., None]
    return cv2.convertScaleAbs(cv2.pow(light, 1 / GAMMA), alpha=255)


@cache
def _light_of(transfer: int) -> Array:
    """For each 16-bit level, by ITU-R BT.2100. Paper white is 1, except that HLG's peak is."""
    signal = np.linspace(0, 1, 1 << 16, dtype=np.float32)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277395
        return 10_000 / WHITE * share
    if transfer == HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, upper)
    return signal**GAMMA
