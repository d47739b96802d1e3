"""ROS map_server maps: a YAML file and an image, read as Nav2 reads them."""

import math
import os
import re
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from passerby.core.arrays import Bools, Floats, Points
from passerby.core.errors import InputError, reading
from passerby.core.files.inputs import note_input
from passerby.scenarios import yaml_text

MAX_PIXELS = 64_000_000
_UNKNOWN_GREY = 205  # what map savers write for unexplored space
_SHADE = 10  # grey levels; closer ones are the same shade, as 254 and an image editor's 255 are
MIN_FLOOR = 4.0  # m²; anything smaller is not the inside of a building
_NAN = re.compile(r"[-+]?\.?nan(\(ind\))?", re.IGNORECASE)  # as C, YAML and Windows print it


def _zero_if_nan(yaw: object) -> object:
    """ROS's map saver writes NaN for a map whose orientation was never set."""
    return 0.0 if _NAN.fullmatch(str(yaw)) else yaw


class _MapFile(BaseModel, allow_inf_nan=False):
    image: str
    resolution: Annotated[float, Field(ge=0.005, le=0.5)]
    origin: tuple[float, float, Annotated[float, BeforeValidator(_zero_if_nan)]]
    negate: bool = False
    free_thresh: Annotated[float, Field(ge=0, le=1)] = 0.196
    mode: Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda mode: str(mode).lower())] = "trinary"


class OccupancyMap(NamedTuple):
    """`free[row, column]`, with rows going up from the lower left corner, which is at `origin`."""

    free: Bools
    resolution: float
    origin: complex
    yaw: float

    def to_world(self, column: ArrayLike, row: ArrayLike) -> Points:
        """The centres of these pixels."""
        offset = np.add(column, 0.5) + 1j * np.add(row, 0.5)
        return np.asarray(self.origin + offset * self.resolution * np.exp(1j * self.yaw))

    def points(self, mask: Bools) -> Points:
        """The pixels of a mask, thinned to about one in 10 cm."""
        stride = max(round(0.1 / self.resolution), 1)
        row, column = np.argwhere(mask[::stride, ::stride]).T * stride
        return self.to_world(column, row)

    def around(self, mask: Bools, margin: float) -> "OccupancyMap":
        """The part of the map within `margin` metres of the box around a mask."""
        pad = math.ceil(margin / self.resolution)
        used = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        rows, columns = (slice(max(axis[0] - pad, 0), axis[-1] + 1 + pad) for axis in used)
        corner = complex(self.to_world(columns.start - 0.5, rows.start - 0.5))
        return self._replace(free=self.free[rows, columns], origin=corner)


def read_map(path: Path) -> OccupancyMap:
    """Which pixels are known to be free."""
    with reading(path):
        try:
            file = _MapFile.model_validate(yaml_text.parse(yaml_text.read_text(note_input(path))))
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors()]
            raise InputError(f"not a map_server map: {'; '.join(problems)}") from None
    picture = _find_image(path, file.image)
    with reading(picture, ValueError, Image.DecompressionBombError), Image.open(note_input(picture)) as image:
        if image.width * image.height > MAX_PIXELS:
            raise InputError(f"{image.width} by {image.height} pixels is past the limit of {MAX_PIXELS:,}")
        if image.mode.startswith("I"):  # 16 bits of grey, which `convert` would clip
            grey, opaque = np.asarray(image) / 257, np.True_
        elif image.mode == "L" and not image.has_transparency_data:  # as map savers write it
            grey, opaque = np.asarray(image, np.float32), np.True_
        else:
            pixels = np.asarray(image.convert("RGBA"))
            grey, opaque = pixels[..., :3].mean(axis=2, dtype=np.float32), pixels[..., 3] == 255
    if file.mode == "raw":
        free = grey / 100 < file.free_thresh
    else:
        lightness = 255 - grey if file.negate else grey
        free = 1 - lightness / 255 < file.free_thresh
        # Under the common free_thresh of 0.25 this grey would count as free, and people would walk outdoors.
        if file.mode == "trinary" and (free & (grey > _UNKNOWN_GREY)).any():
            free &= grey != _UNKNOWN_GREY
        free &= ~_background(lightness, free & opaque, file.resolution)
    x, y, yaw = file.origin
    return OccupancyMap((free & opaque)[::-1], file.resolution, complex(x, y), yaw)


def rim(pixels: NDArray[Any]) -> NDArray[Any]:
    """The pixels along the four edges of an image."""
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _find_image(path: Path, image: str) -> Path:
    """Map savers write the image's whole path, which is wrong once the map has been copied to another computer."""
    stated, beside = path.parent / image, path.parent / PureWindowsPath(image).name  # which splits at / and at \\
    # Unlike `Path.is_file`, this does not raise for another user's folder.
    return next(filter(os.path.isfile, (stated, beside)), stated)


def _background(lightness: Floats, free: Bools, resolution: float) -> Bools:
    """The grey around a lighter floor. It stands for unexplored space, even if it is light enough to count as free."""
    shade = np.median(rim(lightness))
    floor = free & (lightness > shade + _SHADE)
    if rim(free).mean() > 0.5 and floor.sum() * resolution**2 >= MIN_FLOOR:
        return np.asarray(np.abs(lightness - shade) <= _SHADE)
    return np.zeros_like(free)
