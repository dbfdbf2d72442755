import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._arrays import Array, Place, Types, check_axes, host_view, on_host, place_of
from ._checks import Progress, optional_real, real
from ._devices import DeviceLike

PIXELS = Types.of("uint8", "uint16", "float32")
_COMPARTMENTS = np.array(_native.COMPARTMENTS, dtype=object)

Range: TypeAlias = tuple[float, float]
Region: TypeAlias = tuple[float, float, float, float] | Sequence[Array]


def with_channels(image: Array) -> Array:
    """Checks the axes, and gives a grey image a third."""
    if image.ndim == 2:
        image = image[:, :, None]
    if check_axes(image, "the image", ("rows", "columns", "channels")).shape[2] not in (1, 3, 4):
        raise ValueError(
            f"the image's last axis must hold 1, 3 or 4 channels, but its shape is {tuple(image.shape)}"
        )
    return image


def blur(
    image: Array, sigma: float | None = None, *, device: DeviceLike = "auto", progress: Progress = None
) -> Array:
    """Blurs each channel with a Gaussian of `sigma` pixels, or by default the 3x3 binomial filter.

    The image has the axes (rows, columns), or (rows, columns, channels) with 1, 3 or 4 channels. Its border
    is repeated outwards. uint8, uint16 and float32 keep their type, and any other becomes float32.
    """
    place = place_of(image, device)
    image = place.view(image, "the image")
    packed = place.lend(place.pack(with_channels(image), PIXELS))
    blurred = place.receive(_native.blur(place.target, packed, optional_real("sigma", sigma), progress))
    return blurred[:, :, 0] if image.ndim == 2 else blurred


class Objects(NamedTuple):
    """Nuclei, or glands."""

    labels: Array
    """uint32, with each object's id in its pixels and 0 elsewhere."""
    table: dict[str, np.ndarray]
    """The columns of the command line's CSV, with a row for each object by id. NaN is undefined."""


class Tissue(NamedTuple):
    nuclei: Objects
    """Their table also has each one's "compartment", and its "gland" or 0."""
    glands: Objects
    epithelium: Array
    """uint8, with 255 on the surface epithelium."""
    measures: dict[str, float]
    """Of the whole image."""


def table_of(measures: np.ndarray, names: Sequence[str] = _native.NUCLEUS_MEASURES) -> dict[str, np.ndarray]:
    table = {"id": np.arange(1, measures.shape[1] + 1, dtype=np.uint32)}
    for row, name in enumerate(names):
        table[name] = measures[row]
    return table


def colour_image(place: Place, image: Array) -> Any:
    """From a view with channels to what the native module takes. Integers but uint16 run from 0 to 255."""
    if place.is_host and (image.dtype.kind == "i" or image.dtype.kind == "u" and image.itemsize > 2):
        low, high = image.min(), image.max()
        if low < 0 or high > 255:
            raise ValueError(
                f"colours of type {image.dtype} must run from 0 to 255, not from {low} to {high}"
            )
        image = image.astype(np.uint8)
    return place.lend(place.pack(image, PIXELS))


def warn_unless_scaled(mpp: float | None) -> None:
    if mpp is None:
        warnings.warn(f"{_native.ASSUMED_MPP} µm a pixel (40x) is assumed; mpp sets the scale", stacklevel=3)


def _is_rgb8(image: Array) -> bool:
    return str(image.dtype).endswith("uint8") and tuple(image.shape[2:]) == (3,)


def nuclei_options(
    mpp: float | None,
    least_area: float,
    hue: Range | None,
    saturation: Range | None,
    value: Range | None,
    region: Region | None = None,
) -> _native.NucleiOptions:
    return _native.NucleiOptions(
        optional_real("mpp", mpp),
        real("least_area", least_area),
        None if hue is None else _range("hue", hue),
        None if saturation is None else _range("saturation", saturation),
        None if value is None else _range("value", value),
        None if region is None else _polygons(region),
    )


def _range(name: str, bounds: Range) -> Range:
    if np.shape(bounds) != (2,):
        raise ValueError(f"{name} must be (least, greatest), not {bounds!r}")
    return real(name, bounds[0]), real(name, bounds[1])


def _polygons(region: Any) -> list[Any]:
    if len(region) == 4 and np.ndim(region[0]) == 0:
        x, y, width, height = (real("region", number) for number in region)
        region = [[(x, y), (x + width, y), (x + width, y + height), (x, y + height)]]
    rings = [host_view(ring, "a polygon") for ring in region]
    if not all(ring.ndim == 2 and ring.shape[1] == 2 and np.isfinite(ring).all() for ring in rings):
        raise ValueError(
            "region must be (x, y, width, height), or a list of polygons of finite (x, y) points"
        )
    return [ring.tolist() for ring in rings]


def nuclei(
    image: Array,
    *,
    mpp: float | None = None,
    least_area: float = _native.LEAST_NUCLEUS_AREA,
    hue: Range | None = None,
    saturation: Range | None = None,
    value: Range | None = None,
    region: Region | None = None,
    device: DeviceLike = "auto",
    progress: Progress = None,
) -> Objects:
    """Segments and measures the nuclei of an H&E image with the axes (rows, columns, RGB or RGBA).

    In a grey image, which needs no third axis, they are what is dark.

    Args:
        image: uint8, uint16, or floats from 0 to 1.
        mpp: Micrometres a pixel. Without it, a warning says that 0.25 is assumed, as for a 40x objective.
        least_area: In square micrometres.
        hue, saturation, value: The colours of nuclei, in place of thresholds from the image. Hue is in
            degrees, and the others run from 0 to 1.
        region: Keeps the nuclei whose centres lie in (x, y, width, height), or in any of a list of polygons.
    """
    place = place_of(image, device)
    options = nuclei_options(mpp, least_area, hue, saturation, value, region)
    # Other colours become 8-bit RGB on the host.
    source = place if place.is_host or _is_rgb8(image) else on_host(device)
    image = with_channels(source.view(image, "the image"))
    warn_unless_scaled(mpp)
    labels, measures = _native.nuclei(source.target, colour_image(source, image), options, progress)
    return Objects(place.receive(labels), table_of(measures))


def tissue(
    image: Array,
    *,
    mpp: float,
    least_area: float = _native.LEAST_NUCLEUS_AREA,
    hue: Range | None = None,
    saturation: Range | None = None,
    value: Range | None = None,
    region: Region | None = None,
    device: DeviceLike = "auto",
    progress: Progress = None,
) -> Tissue:
    """Finds and measures the glands and surface epithelium of a colon section.

    The options are nuclei()'s, but `mpp` is required, since glands are told by their size.
    """
    host, place = on_host(device), place_of(image, device)
    options = nuclei_options(real("mpp", mpp), least_area, hue, saturation, value, region)
    image = with_channels(host.view(image, "the image"))
    (labels, measures, compartments, owners), glands, surface, totals = _native.tissue(
        host.target, colour_image(host, image), options, progress
    )
    table = table_of(measures)
    table["compartment"], table["gland"] = _COMPARTMENTS.take(compartments), owners
    return Tissue(
        Objects(place.receive(labels), table),
        Objects(place.receive(glands[0]), table_of(glands[1], _native.GLAND_MEASURES)),
        place.receive(surface),
        dict(zip(_native.SLIDE_MEASURES, totals.ravel().tolist(), strict=True)),
    )
