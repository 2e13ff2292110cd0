"""What a frame's colours mean, and a table that brings HDR and wide gamuts to BT.709."""

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc

# FFmpeg's numbers for the matrices between YUV and RGB.
BT709, UNSPECIFIED, BT470BG, BT601, BT2020 = 1, 2, 5, 6, 9

_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
# From linear RGB to BT.709's. All three share one white.
_TO_BT709 = {
    ColorPrimaries.BT2020.value: (
        (1.6605, -0.5876, -0.0729),
        (-0.1246, 1.1329, -0.0083),
        (-0.0182, -0.1006, 1.1188),
    ),
    ColorPrimaries.SMPTE432.value: (
        (1.2249, -0.2249, 0),
        (-0.0421, 1.0421, 0),
        (-0.0196, -0.0786, 1.0982),
    ),
}
_WHITE_NITS, _PEAK_NITS = 203, 1000  # BT.2408's reference white, and the usual master's peak.
_KNEE = 0.5  # Of white. Darker light is left as it is.
_GAMMA = 2.4  # BT.1886.


def assume_matrix(frame: av.VideoFrame) -> None:
    """Tag an untagged frame as players read it: BT.709 if it is HD, and otherwise BT.601."""
    if frame.colorspace == UNSPECIFIED and not frame.format.is_rgb:
        short, long = sorted((frame.width, frame.height))
        usual = BT709 if long >= 1280 or short > 576 else BT601
        frame.colorspace = BT2020 if frame.color_trc in _HDR else usual


def needs_table(frame: av.VideoFrame) -> bool:
    """Whether the frame is HDR or has a wide gamut."""
    return frame.color_trc in _HDR or frame.color_primaries in _TO_BT709


def colour_table(transfer: int, primaries: int) -> str:
    """The text of a `.cube` table from RGB of this kind to standard BT.709 RGB."""
    points = 65 if transfer == ColorTrc.SMPTE2084 else 33  # PQ is much the steepest curve.
    axis = np.linspace(0, 1, points, dtype=np.float32)
    signal = np.stack(np.meshgrid(axis, axis, axis, indexing="ij")[::-1]).reshape(3, -1)
    if primaries == ColorPrimaries.UNSPECIFIED:
        primaries = ColorPrimaries.BT2020
    light = np.einsum("ij,jn->in", _TO_BT709.get(primaries, np.eye(3)), _light(signal, transfer))
    # A colour outside the gamut moves towards its grey, which keeps its hue.
    grey, least = _luminance(light, (0.2126, 0.7152, 0.0722)), np.minimum(light.min(0), 0)
    light = grey + (light - grey) * grey / np.maximum(grey - least, 1e-12)
    if transfer in _HDR:
        light *= _compress(brightest := light.max(0)) / np.maximum(brightest, 1e-12)
    values = (light.clip(0, 1) ** (1 / _GAMMA)).T.ravel().tolist()
    return f"LUT_3D_SIZE {points}\n" + ("{:.4f} {:.4f} {:.4f}\n" * points**3).format(*values)


def _light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """The light (3, n) that a display gives, where 1 is white. The curves are BT.2100's."""
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        return ratio ** (1 / 0.1593017578125) * 10000 / _WHITE_NITS
    if transfer == ColorTrc.ARIB_STD_B67:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(signal <= 0.5, signal**2 / 3, upper)
        return scene * _luminance(scene, (0.2627, 0.678, 0.0593)) ** 0.2 * _PEAK_NITS / _WHITE_NITS
    return signal**_GAMMA


def _luminance(light: np.ndarray, weights: tuple[float, float, float]) -> np.ndarray:
    return np.maximum(np.einsum("i,in->n", weights, light), 0)


def _compress(light: np.ndarray) -> np.ndarray:
    """Reinhard's curve above the knee, which takes the peak to 1."""
    over = np.maximum(light - _KNEE, 0) / (1 - _KNEE)
    peak = (_PEAK_NITS / _WHITE_NITS - _KNEE) / (1 - _KNEE)
    shoulder = np.minimum(over * (1 + over / peak**2) / (1 + over), 1)
    return np.minimum(light, _KNEE) + (1 - _KNEE) * shoulder
