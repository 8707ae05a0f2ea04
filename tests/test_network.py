"""Each operation against its definition, and its PyTorch form against its NumPy form."""

import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from scipy import signal, special

from sidlib.models import network

RNG = np.random.default_rng(0)
LAYERS = {
    name + part: RNG.normal(size=shape).astype(np.float32)
    for name, rows in {"one": 4, "three": 12, "grey": 9, "colour": 36}.items()
    for part, shape in (("", (rows, 5)), (".bias", 5))
}
FRAMES = RNG.normal(size=(2, 7, 4)).astype(np.float32)
IMAGE = RNG.normal(size=(2, 7, 6, 4)).astype(np.float32)


def plain(operation):
    return lambda values, layers: operation(values)


CASES = {
    "affine": (partial(network.affine, name="one"), FRAMES),
    "relu": (plain(network.relu), FRAMES),
    "sigmoid": (plain(network.sigmoid), 30 * FRAMES),
    "normalise": (plain(network.normalise), FRAMES),
    "beside": (plain(lambda values: network.beside(values, 2 * values[..., :1])), FRAMES),
    **{
        f"dilated {lag}": (partial(network.dilated, name="three", lag=lag), FRAMES)
        for lag in (1, 4, 16)
    },
    **{
        f"convolve {name} {stride}": (partial(network.convolve, name=name, stride=stride), image)
        for name, image in (("grey", IMAGE[..., :1]), ("colour", IMAGE))
        for stride in ((1, 1), (1, 2), (2, 2))
    },
}


@pytest.mark.parametrize("case", CASES)
def test_pytorch_computes_what_numpy_computes(case):
    torch = pytest.importorskip("torch")
    import sidlib.training.tensors  # noqa: F401

    operation, values = CASES[case]
    tensors = {name: torch.tensor(array) for name, array in LAYERS.items()}
    theirs, ours = operation(torch.tensor(values), tensors), operation(values.copy(), LAYERS)
    np.testing.assert_allclose(theirs.numpy(), ours, atol=1e-5, strict=True)


def test_a_convolution_is_scipys_correlation():
    kernel = LAYERS["colour"][:, 0].reshape(3, 3, 4)
    padded = np.pad(IMAGE[0], ((1, 1), (1, 1), (0, 0)))
    expected = signal.correlate(padded, kernel, "valid")[::2, :, 0] + LAYERS["colour.bias"][0]
    found = network.convolve(IMAGE, LAYERS, "colour", stride=(2, 1))
    np.testing.assert_allclose(found[0, ..., 0], expected, atol=1e-5)


def test_a_dilated_layer_reads_the_frames_a_lag_away():
    layers = {"taps": np.array([[100.0], [10], [1]]), "taps.bias": np.zeros(1)}
    found = network.dilated(np.arange(1.0, 6).reshape(1, 5, 1), layers, "taps", lag=2)
    assert found.ravel().tolist() == [13, 24, 135, 240, 350]


def test_the_sigmoid_is_the_logistic_function():
    np.testing.assert_allclose(network.sigmoid(50 * FRAMES), special.expit(50 * FRAMES), atol=1e-6)


def test_every_second_frame_is_read_with_the_same_reach():
    rng = np.random.default_rng(1)
    shapes = {"input": (4, 3), "output": (3, 2)}
    for block in range(3):
        shapes |= {f"mix{block}": (9, 3), f"back{block}": (3, 3)}
    layers = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    layers |= {f"{name}.bias": np.ones(shape[1]) for name, shape in shapes.items()}
    layers["mix0"][[0, 1, 2, 6, 7, 8]] = 0  # only this block would look at an odd frame
    values = rng.normal(size=(1, 30, 4))
    halved = network.forward(layers, values[:, ::2], every=2)
    np.testing.assert_allclose(halved, network.forward(layers, values)[:, ::2])


def test_the_experiments_and_the_book_do_without_pytorch():
    modules = "sidlib.book, sidlib.experiments.separator, sidlib.experiments.maddage.network"
    code = f"import sys, {modules}; print(*sys.modules)"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
