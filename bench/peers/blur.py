#!/usr/bin/env python3
"""Times OpenCV or NPP on the images of `sclpp bench blur`, with the same taps and borders.

Both write into an image that already exists. NPP needs CuPy and libnppif.
"""

import argparse
import ctypes
import math
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np


def report(what: str, call: Callable[[], object], finish: Callable[[], object], calls: int) -> None:
    """Prints the median over half a second, after one run to warm up."""
    runs: list[float] = []
    while len(runs) < 4 or sum(runs[1:]) < 0.5:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        finish()
        runs.append(time.perf_counter() - start)
    print(f"{what:32}{statistics.median(runs[1:]) / calls * 1e3:10.3f} ms")


def taps(sigma: float) -> int:
    return 2 * math.ceil(3 * sigma) + 1


def time_opencv(rgb: np.ndarray, threads: int) -> None:
    import cv2

    if threads > 0:
        cv2.setNumThreads(threads)
    print(f"OpenCV {cv2.__version__}, {cv2.getNumThreads()} threads")
    deep = rgb[..., 0].astype(np.uint16) << 8 | rgb[..., 1]
    images = {"RGB": rgb, "uint16 grey": deep, "float32 grey": deep.astype(np.float32)}
    for name, image in images.items():
        result = np.empty_like(image)
        # With three taps and no sigma, OpenCV takes the binomial filter.
        for sigma in (0, 1, 2, 5, 10) if name == "RGB" else (0, 2):
            size = (taps(sigma),) * 2 if sigma else (3, 3)
            call = partial(cv2.GaussianBlur, image, size, sigma, dst=result, borderType=cv2.BORDER_REPLICATE)
            report(f"{f'sigma {sigma}' if sigma else '3x3'}, {name}", call, lambda: None, 1)


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int),
        ("multiprocessors", ctypes.c_int),
        ("threads_per_multiprocessor", ctypes.c_int),
        ("threads_per_block", ctypes.c_int),
        ("shared_memory", ctypes.c_size_t),
        ("major", ctypes.c_int),
        ("minor", ctypes.c_int),
        ("flags", ctypes.c_uint),
        ("reserved", ctypes.c_int),
    )


def time_npp(rgb: np.ndarray, library: str) -> None:
    import cupy

    npp = ctypes.CDLL(library)
    card = cupy.cuda.runtime.getDeviceProperties(0)
    print(f"NPP on {card['name'].decode()}")
    keys = "multiProcessorCount maxThreadsPerMultiProcessor maxThreadsPerBlock sharedMemPerBlock major minor"
    context = StreamContext(None, 0, *(card[key] for key in keys.split()), 0, 0)
    source = cupy.asarray(rgb)
    result = cupy.empty_like(source)
    size, stride = Pair(rgb.shape[1], rgb.shape[0]), rgb.strides[0]
    images = (
        ctypes.c_void_p(source.data.ptr),
        stride,
        size,
        Pair(0, 0),
        ctypes.c_void_p(result.data.ptr),
        stride,
        size,
    )
    mask_3x3, replicate = 200, 2

    def run(function: str, *filter_arguments: object) -> None:
        status = getattr(npp, function)(*images, *filter_arguments, replicate, context)
        if status != 0:
            raise RuntimeError(f"{function} returned {status}")

    finish = cupy.cuda.runtime.deviceSynchronize
    report("3x3, RGB", partial(run, "nppiFilterGaussBorder_8u_C3R_Ctx", mask_3x3), finish, 10)
    for sigma in (1, 2, 5, 10):
        weights = np.exp(-0.5 * ((np.arange(taps(sigma)) - taps(sigma) // 2) / sigma) ** 2)
        kernel = cupy.asarray(weights / weights.sum(), dtype=cupy.float32)
        call = partial(
            run, "nppiFilterGaussAdvancedBorder_8u_C3R_Ctx", taps(sigma), ctypes.c_void_p(kernel.data.ptr)
        )
        report(f"sigma {sigma}, RGB", call, finish, 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["opencv", "npp"])
    parser.add_argument("--side", type=int, default=8192)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--library", default="/usr/local/cuda/lib64/libnppif.so")
    options = parser.parse_args()
    rgb = np.random.default_rng(0).integers(0, 256, (options.side, options.side, 3), dtype=np.uint8)
    if options.peer == "opencv":
        time_opencv(rgb, options.threads)
    else:
        time_npp(rgb, options.library)


if __name__ == "__main__":
    main()
