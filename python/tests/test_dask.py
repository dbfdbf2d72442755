"""Each job runs on two worker processes, and loses one of them on the way."""

import os
import signal
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import sclpp

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
        ) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


@pytest.fixture
def killing(client, tmp_path):
    """Has the cluster's worker that finishes the `count`th task of a kind killed, with all that it holds."""
    from distributed import WorkerPlugin

    class Killer(WorkerPlugin):
        def __init__(self, kind, count):
            self.kind, self.count = kind, count

        def transition(self, key, start, finish, **details):
            if (start, finish) == ("executing", "memory") and f"sclpp-{self.kind}-" in str(key):
                self.count -= 1
                if self.count == 0 and first_to_make(tmp_path / "killed"):
                    os.kill(os.getpid(), signal.SIGKILL)

    def first_to_make(path):
        try:
            Path(path).mkdir()
        except FileExistsError:
            return False
        return True

    client.wait_for_workers(2)
    yield lambda kind, count: client.register_plugin(Killer(kind, count), name="killer")
    assert (tmp_path / "killed").exists()


def test_a_volume(killing, ct, ct_model):
    killing("label", 3)
    labels = sclpp.dask.label_volume(da.from_array(ct.scan, (13, 20, 11)), ct_model, affine=ct.affine)
    np.testing.assert_array_equal(
        labels, sclpp.label_volume(ct.scan, ct_model, affine=ct.affine), strict=True
    )


def test_a_slide(killing, slide):
    killing("segment", 2)
    labels, table = dask.compute(*sclpp.dask.nuclei(da.from_array(slide, (201, 190, 1)), mpp=0.25))
    expected = sclpp.nuclei(slide, mpp=0.25)
    np.testing.assert_array_equal(labels, expected.labels, strict=True)
    pd.testing.assert_frame_equal(pd.DataFrame(table), pd.DataFrame(expected.table), check_exact=True)


def test_a_cube(killing, scene, scene_model):
    killing("filter", 2)
    labels, probabilities = dask.compute(
        *sclpp.dask.classify_cube(da.from_array(scene[0], (7, -1, -1)), scene_model)
    )
    expected = sclpp.cube.classify(scene[0], scene_model, probabilities=True)
    np.testing.assert_array_equal(labels, expected.labels, strict=True)
    np.testing.assert_allclose(probabilities, expected.probabilities, atol=1e-5)


def test_a_forest(killing, samples):
    killing("grow", 2)
    X, y = samples
    options = {"n_estimators": 31, "class_weights": {1: 3}, "oob_score": True, "random_state": 5}
    forest = sclpp.dask.fit(sclpp.RandomForestClassifier(**options), da.from_array(X, 70), y, parts=7)
    expected = sclpp.RandomForestClassifier(**options).fit(X, y)
    assert (forest.model_, forest.oob_score_) == (expected.model_, expected.oob_score_)
    np.testing.assert_array_equal(forest.predict(X), expected.predict(X))
    assert sclpp.dask.fit(forest, X, y).model_ == expected.model_


@pytest.fixture
def here():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("dtype", ["uint16", ">f8"])
def test_a_scan_is_scaled_by_the_percentiles_of_the_whole(here, ct, dtype):
    scan = ((ct.scan + 1100) * 1.7).astype(dtype)
    model = sclpp.train_volume(
        scan // 2, ct.labels, classifier=sclpp.RandomForestClassifier(3, random_state=0)
    )
    options = {
        "affine": ct.affine[[1, 2, 0, 3]] * [1, -1, 1, 1],
        "select": [sclpp.ClassGroup([1, 2], id=900), 4],
    }
    labels = sclpp.dask.label_volume(da.from_array(scan, ((1, 0, 39), 20, 28)), model, **options)
    assert labels.dtype == np.int16
    np.testing.assert_array_equal(labels, sclpp.label_volume(scan, model, **options), strict=True)


@pytest.mark.parametrize("options", [{"mpp": 1.0}, {"mpp": 0.5, "value": (0, 0.7)}])
def test_chunks_may_be_smaller_than_a_nucleus(here, slide, options):
    image = slide[:150, :170] / 255
    labels, table = dask.compute(
        *sclpp.dask.nuclei(da.from_array(image, ((70, 3, 2, 75), (85, 1, 84), 3)), **options)
    )
    expected = sclpp.nuclei(image, **options)
    np.testing.assert_array_equal(labels, expected.labels)
    np.testing.assert_equal(table, expected.table)


@pytest.mark.parametrize(("gain", "dtype"), [(1, "u2"), (4, "u2"), (16, ">u2"), (257, "u2")])
def test_a_slide_of_uint16_has_one_white_level(here, slide, gain, dtype):
    """The first chunk alone would have a lower one, and the hot pixel's a higher one."""
    image = slide[:200, :240].astype(np.uint16) * gain
    image[:100, :10] //= 8
    image[150, 5] = 65535
    image = image.astype(dtype)
    labels, table = dask.compute(*sclpp.dask.nuclei(da.from_array(image, (100, (10, 230), 3)), mpp=0.25))
    expected = sclpp.nuclei(image, mpp=0.25)
    assert expected.labels.max() > 5
    np.testing.assert_array_equal(labels, expected.labels)
    np.testing.assert_equal(table, expected.table)


def test_a_slide_needs_a_scale_but_no_colours(here, slide):
    with pytest.warns(UserWarning, match="0.25 µm a pixel"):
        sclpp.dask.nuclei(da.from_array(slide[:50, :50]))
    labels = sclpp.dask.nuclei(da.from_array(slide[:, :, 0]), mpp=0.25).labels.compute()
    assert labels.max() > 10
    np.testing.assert_array_equal(labels, sclpp.nuclei(slide[:, :, 0], mpp=0.25).labels)


def test_glass_has_no_nuclei(here):
    labels, table = dask.compute(
        *sclpp.dask.nuclei(da.full((90, 90, 3), 255, dtype=np.uint8, chunks=50), mpp=0.25)
    )
    assert (labels.max(), len(table["x"])) == (0, 0)


def test_a_cube_with_references_and_wide_gaps(here, scene):
    values, truth = np.ma.masked_array(scene[0].copy()), scene[1]
    # The white reference has as many lines as a strip, and is averaged all the same.
    references = {"white": np.linspace(4, 6, 6 * 30 * 12).reshape(6, 30, 12), "dark": scene[0][::-1] / 9}
    model = sclpp.cube.train(values, truth, bands=6, classifier="ecoc", **references)
    values[10:40] = np.ma.masked
    values[25, ::9] = scene[0][25, ::9]
    expected = sclpp.cube.classify(values, model, lambda_=0.3, probabilities=True, **references)
    references["dark"] = da.from_array(references["dark"], 10)
    found = sclpp.dask.classify_cube(
        da.from_array(values, (6, -1, -1), asarray=False), model, lambda_=0.3, **references
    )
    np.testing.assert_array_equal(found.labels, expected.labels)
    np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-5)


def test_the_units_are_judged_on_the_whole_cube(here, scene, scene_model):
    values = scene[0].copy()
    values[:12] /= 1000
    found = sclpp.dask.classify_cube(da.from_array(values, (6, -1, -1)), scene_model)
    np.testing.assert_array_equal(found.labels, sclpp.cube.classify(values, scene_model).labels)
    with pytest.raises(ValueError, match="units seem to differ"):
        sclpp.dask.classify_cube(da.from_array(values * 100, (6, -1, -1)), scene_model)


def test_a_forest_takes_a_data_frame(here, samples):
    X = pd.DataFrame(samples[0], columns=list("abcde")).assign(f=["x", "y"] * 150)
    forest = sclpp.dask.fit(sclpp.RandomForestClassifier(3, random_state=0), X, samples[1], parts=9)
    assert forest.model_ == sclpp.RandomForestClassifier(3, random_state=0).fit(X, samples[1]).model_


def test_wrong_arguments_are_refused_by_the_call(here, ct, ct_model, scene, scene_model):
    with pytest.raises(ValueError, match="Hounsfield"):
        sclpp.dask.label_volume(da.ones((9, 9, 9), chunks=5), ct_model)
    with pytest.raises(ValueError, match="no class '17'"):
        sclpp.dask.label_volume(da.from_array(ct.scan), ct_model, select=[17])
    with pytest.raises(ValueError, match="11 bands, but the model has 12"):
        sclpp.dask.classify_cube(da.from_array(scene[0][:, :, 1:]), scene_model)
    with pytest.raises(TypeError, match="must be a RandomForestClassifier"):
        sclpp.dask.fit(sclpp.LinearSVC(), [[1]], [1])
