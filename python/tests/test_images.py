import tracemalloc

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage

import sclpp

NOISE = np.random.default_rng(0).integers(0, 256, (37, 53, 3))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_blur_matches_scipy(device, dtype):
    image = NOISE.astype(dtype)
    blurred = sclpp.blur(image, 2, device=device)
    expected = ndimage.gaussian_filter(NOISE.astype(float), (2, 2, 0), mode="nearest", truncate=3)
    assert blurred.dtype == dtype
    np.testing.assert_allclose(blurred, expected, atol=1e-3 if dtype == "float32" else 1)


def test_a_grey_image_gets_the_binomial_filter():
    spot = np.pad([[16.0]], 1)
    assert sclpp.blur(spot).tolist() == [[1, 2, 1], [2, 4, 2], [1, 2, 1]]


def test_any_layout_is_blurred_alike(layout):
    image = (NOISE * 200).astype(np.uint16)
    blurred = sclpp.blur(layout(image), 1.5)
    assert blurred.dtype == np.uint16
    np.testing.assert_array_equal(blurred, sclpp.blur(image, 1.5))


@pytest.mark.parametrize(
    "dtype", ["int8", "int16", "int64", "uint32", "float16", "float64", "longdouble", "bool"]
)
def test_other_types_become_floats(dtype):
    image = (NOISE - 128).astype(dtype)
    np.testing.assert_array_equal(sclpp.blur(image), sclpp.blur(image.astype(np.float32)), strict=True)


def test_contiguous_arrays_are_not_copied(ct, ct_model, scene, scene_model):
    """NumPy reports its allocations to tracemalloc, and the library does not."""
    scan, cube = np.tile(ct.scan, (2, 2, 2)), np.tile(scene[0], (4, 4, 1))
    calls = [
        (sclpp.blur, np.zeros((512, 512), np.uint8)),
        (lambda array: sclpp.nuclei(array, mpp=0.25), np.zeros((512, 512, 3), np.uint8)),
        (lambda array: sclpp.label_volume(array, ct_model), np.ascontiguousarray(scan)),
        (lambda array: sclpp.label_volume(array, ct_model), np.asfortranarray(scan)),
        (lambda array: sclpp.cube.classify(array, scene_model), cube),
    ]

    def peak(call, array):
        tracemalloc.start()
        call(array)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most / array.nbytes

    for call, array in calls:
        assert peak(call, array) < 0.1
        assert peak(call, array[::-1]) >= 1


@pytest.mark.parametrize(
    ("image", "error", "cause"),
    [
        (np.zeros(5), ValueError, r"rows, columns, channels.*\(5,\)"),
        (np.zeros((3, 8, 8)), ValueError, r"1, 3 or 4 channels.*\(3, 8, 8\)"),
        (np.zeros((0, 8)), ValueError, "empty"),
        (np.zeros((4, 4), complex), TypeError, "complex128"),
        ("slide.png", TypeError, "slide.png"),
        (None, TypeError, "None"),
        (np.ma.masked_equal(np.eye(3), 0), ValueError, "masked"),
    ],
)
@pytest.mark.parametrize("call", [sclpp.blur, sclpp.nuclei])
def test_a_wrong_image_is_refused(call, image, error, cause):
    with pytest.raises(error, match=cause):
        call(image)


def test_wrong_options_are_refused(slide):
    for sigma in (-1, float("nan")):
        with pytest.raises(ValueError, match="sigma must be from 0"):
            sclpp.blur(slide, sigma)
    with pytest.raises(TypeError, match="sigma must be a number"):
        sclpp.blur(slide, "2")
    with pytest.raises(ValueError, match="'gpu' is not a device"):
        sclpp.blur(slide, device="gpu")
    with pytest.raises(TypeError, match="device must be"):
        sclpp.blur(slide, device=0)
    with pytest.raises(ValueError, match="hue must be"):
        sclpp.nuclei(slide, hue=200)
    with pytest.raises(ValueError, match="region must be"):
        sclpp.nuclei(slide, region=(0, 0, 10))


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"mpp": 0.25}, "--mpp 0.25"),
        (
            {"mpp": 0.4, "hue": (220, 320), "value": (0, 0.7)},
            "--mpp 0.4 --hue-min 220 --hue-max 320 --value-max 0.7",
        ),
        ({"mpp": 0.25, "region": (100, 50, 300, 200)}, "--mpp 0.25 --region 100,50,300,200"),
    ],
)
def test_nuclei_are_the_command_lines(slide, program, options, line):
    Image.fromarray(slide).save("slide.png", compress_level=0)
    program(f"nuclei slide.png --out . {line}")
    labels, table = sclpp.nuclei(slide, **options)
    assert labels.max() > 10
    np.testing.assert_array_equal(labels, Image.open("slide.labels.png"))
    pd.testing.assert_frame_equal(
        pd.DataFrame(table), pd.read_csv("slide.nuclei.csv"), check_dtype=False, atol=1e-3
    )


def test_the_measures_are_those_of_the_labels(slide, device):
    labels, table = sclpp.nuclei(slide, mpp=0.25, device=device)
    np.testing.assert_array_equal(labels, sclpp.nuclei(slide, mpp=0.25, device="cpu").labels)
    np.testing.assert_allclose(table["area_um2"], np.bincount(labels.ravel())[1:] / 16)
    centres = np.array(ndimage.center_of_mass(labels > 0, labels, table["id"])) + 0.5
    np.testing.assert_allclose(np.c_[table["y"], table["x"]], centres, atol=0.0051)


def test_colours_of_any_type_give_the_same_nuclei(slide):
    rgb = slide[:200, :200]
    expected = sclpp.nuclei(rgb, mpp=0.25).labels
    wide = rgb.astype(np.uint16) * 257
    opaque = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
    for image in (rgb / 255, rgb.astype(int), wide, wide.astype(">u2"), opaque, Image.fromarray(rgb)):
        np.testing.assert_array_equal(sclpp.nuclei(image, mpp=0.25).labels, expected)
    with pytest.raises(ValueError, match="from 0 to 1"):
        sclpp.nuclei(rgb.astype(float), mpp=0.25)
    with pytest.raises(ValueError, match="from 0 to 255"):
        sclpp.nuclei(wide.astype(int), mpp=0.25)


def test_tissue_is_the_command_lines(program):
    image = sclpp.phantoms.colon((600, 700))
    Image.fromarray(image).save("colon.png", compress_level=0)
    program("tissue colon.png --out . --mpp 0.5")
    found = sclpp.tissue(image, mpp=0.5)
    assert found.glands.labels.max() > 0 < found.epithelium.max()
    for name, pixels in {
        "labels": found.nuclei.labels,
        "glands": found.glands.labels,
        "epithelium": found.epithelium,
    }.items():
        np.testing.assert_array_equal(pixels, Image.open(f"colon.{name}.png"))
    for name, table in {
        "nuclei": found.nuclei.table,
        "glands": found.glands.table,
        "tissue": [found.measures],
    }.items():
        own, written = pd.DataFrame(table), pd.read_csv(f"colon.{name}.csv")
        written = written.fillna({"gland": 0})[own.columns]
        pd.testing.assert_frame_equal(own, written, check_dtype=False, atol=0.05)


def test_glass_has_no_nuclei():
    labels, table = sclpp.nuclei(np.full((1, 1, 3), 255, np.uint8), mpp=0.25)
    assert labels.tolist() == [[0]]
    assert pd.DataFrame(table).shape == (0, 9)


def test_no_scale_is_assumed_silently(slide):
    with pytest.warns(UserWarning, match="0.25 µm a pixel.*mpp") as caught:
        labels = sclpp.nuclei(slide).labels
    assert caught[0].filename == __file__
    np.testing.assert_array_equal(labels, sclpp.nuclei(slide, mpp=0.25).labels)
    for options in ({}, {"mpp": None}):
        with pytest.raises(TypeError, match="mpp"):
            sclpp.tissue(slide, **options)


def test_a_grey_image_has_nuclei_but_no_glands(slide):
    grey = slide[:, :, 0]
    expected = int(sclpp.nuclei(slide, mpp=0.25).labels.max())
    for image in (grey, grey[:, :, None], Image.fromarray(grey), np.dstack([grey] * 3)):
        assert int(sclpp.nuclei(image, mpp=0.25).labels.max()) == pytest.approx(expected, rel=0.1)
        with pytest.raises(sclpp.Error, match="grey"):
            sclpp.tissue(image, mpp=0.25)
    assert sclpp.nuclei(grey, mpp=0.25, value=(0, 0.5)).labels.max() > 10
