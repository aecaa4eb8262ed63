"""The two views that the character model is trained on: a whole plate, and its code magnified."""

from edge.arrays import Floats
from edge.vision.window import Window

SERIAL_MAP, CODE_MAP = 0, 1
PLATE_VIEW_WH = (160, 64)
CODE_VIEW_WH = (80, 32)
_CODE_HEIGHT_IN_VIEW_PX = 14


def code_window(letters_xyxy: Floats, angle_deg: float) -> Window:
    """The window that centres a code's letters and brings them to a fixed height."""
    x, y = (letters_xyxy[:, :2] + letters_xyxy[:, 2:]).mean(axis=0) / 2
    scale = float((letters_xyxy[:, 3] - letters_xyxy[:, 1]).mean()) / _CODE_HEIGHT_IN_VIEW_PX
    return Window((x, y), (CODE_VIEW_WH[0] * scale, CODE_VIEW_WH[1] * scale), angle_deg)
