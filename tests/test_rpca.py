import numpy as np
import pytest
from pyrpca import rpca_pcp_ialm

from sidlib.errors import InputError
from sidlib.separation.rpca import rpca, rpca_mask


def planted(rows, columns, rank=4, seed=0):
    rng = np.random.default_rng(seed)
    low_rank = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns))
    sparse = (rng.random((rows, columns)) < 0.05) * rng.uniform(-30, 30, (rows, columns))
    return low_rank, sparse


def distance(found, truth):
    return np.linalg.norm(found - truth) / np.linalg.norm(truth)


@pytest.mark.parametrize("shape", [(80, 200), (200, 80), (120, 120)])
@pytest.mark.parametrize("tol", [1e-3, 1e-7, 1e-10])
def test_recovers_planted_parts(shape, tol):
    low_rank, sparse = planted(*shape)
    parts = rpca(low_rank + sparse, tol=tol)
    assert parts.converged
    assert distance(parts.low_rank + parts.sparse, low_rank + sparse) <= tol
    assert distance(parts.low_rank, low_rank) < 10 * tol
    assert distance(parts.sparse, sparse) < 10 * tol


def test_recovers_a_rank_far_above_the_first_guess():
    low_rank, sparse = planted(300, 400, rank=35)
    assert distance(rpca(low_rank + sparse, tol=1e-6).low_rank, low_rank) < 1e-5


@pytest.mark.parametrize("tol", [1e-3, 1e-7])
def test_objective_is_as_low_as_pyrpcas_on_a_full_rank_matrix(tol):
    rng = np.random.default_rng(1)
    matrix = np.abs(rng.normal(size=(150, 100)) / np.arange(1, 101))
    weight = 150**-0.5

    def objective(low_rank):
        return np.linalg.norm(low_rank, "nuc") + weight * np.abs(matrix - low_rank).sum()

    parts = rpca(matrix, tol=tol)
    theirs, _ = rpca_pcp_ialm(matrix, weight, tol=tol, verbose=False)
    assert distance(parts.low_rank + parts.sparse, matrix) <= tol
    assert objective(parts.low_rank) < 1.002 * objective(theirs)


@pytest.mark.parametrize(
    "scale", [1e-200, 1e200, np.float32(1e-30), np.float32(1e30), np.float32(1)]
)
def test_scale_and_type_carry_through(scale):
    matrix = sum(planted(40, 60))
    scaled = matrix.astype(type(scale)) * scale
    before = scaled.copy()
    parts = rpca(scaled)
    assert parts.sparse.dtype == parts.low_rank.dtype == scaled.dtype
    assert distance(parts.sparse / scale, rpca(matrix).sparse) < 1e-4
    np.testing.assert_array_equal(scaled, before)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (3, 500), (50, 50)])
@pytest.mark.parametrize("fill", [np.zeros, np.ones, lambda shape: np.eye(*shape, dtype=int)])
def test_degenerate_matrices_still_add_up(shape, fill):
    parts = rpca(fill(shape), tol=1e-7)
    assert parts.converged
    np.testing.assert_allclose(parts.low_rank + parts.sparse, fill(shape), atol=1e-5)


def test_a_higher_weight_gives_a_sparser_part():
    matrix = np.random.default_rng(2).random((60, 90))
    counts = [np.count_nonzero(rpca(matrix, weight=w).sparse) for w in (0.05, 0.1, 0.2)]
    assert counts[0] > counts[1] > counts[2]


def test_reports_running_out_of_iterations():
    parts = rpca(sum(planted(40, 60)), max_iter=2)
    assert (parts.n_iter, parts.converged) == (2, False)


@pytest.mark.parametrize(
    ("matrix", "options"),
    [
        (np.ones(3), {}),
        (np.ones((0, 3)), {}),
        ([[1j]], {}),
        ([[1, np.nan]], {}),
        ([[np.inf]], {}),
        ([[1]], {"tol": 0}),
        ([[1]], {"weight": -1}),
        ([[1]], {"max_iter": 0}),
    ],
)
def test_rejects_bad_input(matrix, options):
    with pytest.raises(InputError):
        rpca(matrix, **options)


def test_mask_keeps_a_glide_and_drops_steady_tones():
    magnitude = np.zeros((200, 513), np.float32)
    magnitude[:, 10::40] = 1
    glide = np.arange(200), 15 + 2 * np.arange(200)
    magnitude[glide] = 3
    gain = rpca_mask(magnitude)
    assert gain[glide].min() > 0.9
    assert np.abs(gain[:, 10::40]).max() < 0.1
    assert not gain[magnitude == 0].any()
    assert not rpca_mask(0 * magnitude).any()
