#!/usr/bin/env python3
"""Times whole files: `sclpp blur` beside OpenCV for an image, and `sclpp info` beside OpenSlide for a slide.

Each time is the best of five runs. sclpp is a whole process, whose start is also timed alone. The peer is a
call in a running program, and OpenCV is a whole Python process too.
"""

import argparse
import ctypes
import inspect
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def blur_with_opencv(source: str, result: str) -> None:
    import cv2

    image = cv2.imread(source, cv2.IMREAD_UNCHANGED)
    blurred = cv2.GaussianBlur(image, (13, 13), 2, borderType=cv2.BORDER_REPLICATE)
    uncompressed = [cv2.IMWRITE_TIFF_COMPRESSION, 1] if result.endswith(".tif") else []
    cv2.imwrite(result, blurred, uncompressed)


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


def best_ms(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=5)) * 1e3


def process_ms(*command: str | Path) -> float:
    return best_ms(partial(subprocess.run, command, check=True, capture_output=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=Path, nargs="*", default=[])
    parser.add_argument("--slides", type=Path, nargs="*", default=[])
    parser.add_argument("--sclpp", default="build/bin/sclpp")
    parser.add_argument("--openslide", default="libopenslide.so")
    options = parser.parse_args()
    print(f"sclpp starts and ends in {process_ms(options.sclpp, '--version'):.1f} ms")
    print(f"{'Milliseconds':32} {'sclpp':>8} {'call':>8} {'process':>8}")
    script = f"import sys\n{inspect.getsource(blur_with_opencv)}blur_with_opencv(*sys.argv[1:])"
    with tempfile.TemporaryDirectory() as folder:
        for image in options.images:
            result = Path(folder) / image.name
            ours = process_ms(options.sclpp, "blur", image, result, "--sigma", "2", "--device", "cpu")
            call = best_ms(partial(blur_with_opencv, str(image), str(result)))
            whole = process_ms(sys.executable, "-c", script, image, result)
            print(f"{image.name:32} {ours:8.1f} {call:8.1f} {whole:8.1f}")
    for slide in options.slides:
        ours = process_ms(options.sclpp, "info", slide)
        call = best_ms(partial(decode_with_openslide, slide, options.openslide))
        print(f"{slide.name:32} {ours:8.1f} {call:8.1f}")


if __name__ == "__main__":
    main()
