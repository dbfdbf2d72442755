#!/usr/bin/env python3
"""Times whole files: `sclpp blur` beside OpenCV for an image, and `sclpp info` beside OpenSlide for a slide.

sclpp's time includes starting its process; the peers' does not. Each is the best of three runs.
"""

import argparse
import ctypes
import os
import subprocess
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def blur_with_opencv(source: Path, result: Path) -> None:
    import cv2

    image = cv2.imread(str(source), cv2.IMREAD_UNCHANGED)
    blurred = cv2.GaussianBlur(image, (13, 13), 2, borderType=cv2.BORDER_REPLICATE)
    uncompressed = [cv2.IMWRITE_TIFF_COMPRESSION, 1] if result.suffix == ".tif" else []
    cv2.imwrite(str(result), blurred, uncompressed)


def decode_with_openslide(path: Path, library: str) -> None:
    """Reads level 0 as ARGB, in squares of four by four tiles, on every core."""
    openslide = ctypes.CDLL(library)
    openslide.openslide_open.restype = ctypes.c_void_p
    openslide.openslide_get_property_value.restype = ctypes.c_char_p
    slide = ctypes.c_void_p(openslide.openslide_open(bytes(path)))
    width, height, tile = (
        int(openslide.openslide_get_property_value(slide, b"openslide.level[0]." + key))
        for key in (b"width", b"height", b"tile-width")
    )
    side, wide = 4 * tile, ctypes.c_int64

    def read_row(y: int) -> None:
        argb = ctypes.create_string_buffer(4 * side * side)
        for x in range(0, width, side):
            openslide.openslide_read_region(slide, argb, wide(x), wide(y), 0, wide(side), wide(side))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(read_row, range(0, height, side)))
    openslide.openslide_close(slide)


def compare(name: str, command: list[str | Path], peer: Callable[[], None]) -> None:
    ours = partial(subprocess.run, command, check=True, capture_output=True)
    seconds = [min(timeit.repeat(call, number=1, repeat=3)) for call in (ours, peer)]
    print(f"{name:32} sclpp {seconds[0] * 1e3:8.0f} ms   peer {seconds[1] * 1e3:8.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=Path, nargs="*", default=[])
    parser.add_argument("--slides", type=Path, nargs="*", default=[])
    parser.add_argument("--sclpp", default="build/bin/sclpp")
    parser.add_argument("--openslide", default="libopenslide.so")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for image in options.images:
            result = Path(folder) / image.name
            command = [options.sclpp, "blur", image, result, "--sigma", "2", "--device", "cpu"]
            compare(image.name, command, partial(blur_with_opencv, image, result))
    for slide in options.slides:
        compare(
            slide.name,
            [options.sclpp, "info", slide],
            partial(decode_with_openslide, slide, options.openslide),
        )


if __name__ == "__main__":
    main()
