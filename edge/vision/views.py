"""The views that the models are trained on: a whole plate, and its code magnified."""

from collections.abc import Sequence

from edge.vision.window import Window

SERIAL_MAP, CODE_MAP = 0, 1
PLATE_VIEW_WH = (160, 64)
CODE_VIEW_WH = (80, 32)
DESIGN_VIEW_WH = (160, 80)
_CODE_HEIGHT_IN_VIEW_PX = 14


def code_window(letters_xyxy: Sequence[Sequence[float]], angle_deg: float) -> Window:
    """The window that centres a code's letters and brings them to a fixed height."""
    left, top, right, bottom = (sum(side) / len(side) for side in zip(*letters_xyxy, strict=True))
    x, y, scale = (left + right) / 2, (top + bottom) / 2, (bottom - top) / _CODE_HEIGHT_IN_VIEW_PX
    return Window((x, y), (CODE_VIEW_WH[0] * scale, CODE_VIEW_WH[1] * scale), angle_deg)
