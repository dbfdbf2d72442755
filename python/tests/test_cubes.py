import pickle
from pathlib import Path

import numpy as np
import pytest

import sclpp
from sclpp import cube


def test_prepare_matches_numpy(scene, device):
    raw = (scene[0] * 1000).astype(np.uint16)
    white, dark = np.full((3, 30, 12), 5000) + np.arange(3)[:, None, None], raw // 7
    calibrated = (raw - dark) / (5001 - dark)
    prepared = cube.prepare(raw, white=white, dark=dark, keep=(2, 10), bands=4, device=device)
    np.testing.assert_allclose(prepared, calibrated[:, :, 2:10].reshape(48, 30, 4, 2).mean(axis=3), atol=1e-6)


def test_a_cube_that_needs_no_preparing_stays_alive():
    assert cube.prepare(np.ones((90, 90, 9)).tolist()).sum() == 90 * 90 * 9


def test_pca_matches_numpy_and_leaves_masked_pixels_out(scene, device):
    values = np.ma.masked_array(scene[0].copy())
    values[:5, :, 3] = 1e6
    values[:5, :, 3] = np.ma.masked
    pixels = scene[0][5:].reshape(-1, 12).astype(float)
    variances, vectors = np.linalg.eigh(np.cov(pixels.T))
    pca = cube.fit_pca(values, 2, device=device)
    assert pca.valid_pixels == len(pixels)
    np.testing.assert_allclose(pca.variances, variances[:-3:-1], rtol=1e-4)
    np.testing.assert_allclose(abs(pca.components), abs(vectors.T[:-3:-1]), atol=1e-4)
    projected = cube.project(values, pca, device=device)
    assert np.isnan(projected[:5]).all()
    np.testing.assert_allclose(
        projected[5:].reshape(-1, 2), (pixels - pca.mean) @ pca.components.T, atol=1e-4
    )


def test_classifying_is_the_chain_of_stages(scene, scene_model, device):
    values, truth = scene
    labels, probabilities = cube.classify(values, scene_model, probabilities=True, device=device)
    assert np.mean(labels == truth) > 0.97
    unfiltered = cube.classify(values, scene_model, neighbours=0, probabilities=True).probabilities
    filtered = cube.filter(unfiltered, cube.project(values, cube.fit_pca(values))[:, :, 0], device=device)
    np.testing.assert_allclose(filtered.probabilities, probabilities, atol=1e-4)
    np.testing.assert_array_equal(np.take(list(scene_model.classes), filtered.labels), labels)


def test_any_layout_is_classified_alike(scene, scene_model, layout):
    expected = cube.classify(scene[0], scene_model)
    assert expected.probabilities is None
    np.testing.assert_array_equal(cube.classify(layout(scene[0]), scene_model).labels, expected.labels)


def test_the_command_line_gives_the_same_model_and_labels(scene, program):
    values, truth = scene[0].copy(), scene[1]
    values[3, 4, 5] = np.nan
    white = np.full((2, 30, 12), 4, np.float32)
    for name, array in {"cube": values, "truth": truth, "white": white}.items():
        np.save(name, array)
    program(
        "cube train cube.npy truth.npy --white white.npy --smooth 3 --sample 0.5 --cost 2 --model cli.model"
    )
    program("cube classify cube.npy --white white.npy --model cli.model --out labels.npy")
    program("cube cluster cube.npy --clusters 5 --out clusters.npy")

    model = cube.train(values, truth, white=white, smooth=3, sample=0.5, classifier=sclpp.LinearSVC(2))
    model.save("own.model")
    assert Path("own.model").read_bytes() == Path("cli.model").read_bytes()
    assert pickle.loads(pickle.dumps(model)) == sclpp.load_model("cli.model")
    labels = cube.classify(values, model, white=white).labels
    assert labels[3, 4] == 0
    np.testing.assert_array_equal(labels, np.load("labels.npy"))
    np.testing.assert_array_equal(cube.cluster(values, 5) + np.uint8(1), np.load("clusters.npy"))


def test_a_cube_in_other_units_is_refused(scene, scene_model):
    with pytest.raises(ValueError, match="units seem to differ"):
        cube.classify(scene[0] * 10_000, scene_model)
    assert cube.classify(scene[0] * 10_000, scene_model, any_scale=True).labels.shape == (48, 30)


def test_angles_match_numpy(scene):
    values = scene[0]
    pixels = [(0, 0), (20, 3), (40, 7)]
    units = values / np.linalg.norm(values.astype(float), axis=2, keepdims=True)
    degrees = np.degrees(np.arccos((units @ np.array([units[pixel] for pixel in pixels]).T).clip(max=1)))
    nearest, chords = cube.spectral_angles(values, [values[pixel] for pixel in pixels])
    np.testing.assert_array_equal(nearest, degrees.argmin(axis=2))
    np.testing.assert_allclose(np.degrees(2 * np.arcsin(chords / 2)), degrees.min(axis=2), atol=1e-3)
    expected = np.where(degrees.min(axis=2) <= 8, nearest, cube.NO_CLASS)
    np.testing.assert_array_equal(cube.label_by_angle(values, pixels, 8), expected)


def test_wrong_arguments_are_refused(scene, scene_model, ct_model):
    values, truth = scene
    with pytest.raises(ValueError, match="11 bands, but the model has 12"):
        cube.classify(values[:, :, 1:], scene_model)
    with pytest.raises(ValueError, match="lines, samples, bands"):
        cube.classify(values[0], scene_model)
    with pytest.raises(TypeError, match="must be a CubeModel, not a VolumeModel"):
        cube.classify(values, ct_model)
    with pytest.raises(ValueError, match="neighbours must be at least 0"):
        cube.classify(values, scene_model, neighbours=-1)
    with pytest.raises(ValueError, match="12 bands, but the spectra have 6"):
        cube.spectral_angles(values, np.ones((2, 6)))
    with pytest.raises(ValueError, match=r"\(48, 30\).*\(30, 48\)"):
        cube.train(values, truth.T)
    with pytest.raises(ValueError, match="whole numbers"):
        cube.train(values, truth / 2)
