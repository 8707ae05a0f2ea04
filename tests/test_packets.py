import numpy as np
import pytest
import pywt

from sidlib.errors import InputError
from sidlib.features import packets
from sidlib.features.bsat import READINGS, abstract_tree


def reference_nodes(frame, wavelet, levels):
    padded = np.pad(frame, (0, -len(frame) % 2**levels))
    tree = pywt.WaveletPacket(padded, wavelet, mode="periodization", maxlevel=levels)
    below = [node.data for j in range(1, levels + 1) for node in tree.get_level(j, order="freq")]
    return [padded, *below]


@pytest.mark.parametrize(("length", "wavelet", "levels"), [(200, "db8", 5), (64, "sym4", 3)])
def test_energies_and_entropies_match_pywavelets(length, wavelet, levels):
    frames = np.random.default_rng(0).normal(size=(3, length))
    power = [[c**2 for c in reference_nodes(frame, wavelet, levels)] for frame in frames]
    many = np.tile(frames, (200, 1))  # more than one block
    energies = [[p.sum() for p in tree] for tree in power]
    found = packets.energy_tree(many, wavelet=wavelet, levels=levels)
    np.testing.assert_allclose(found, np.tile(energies, (200, 1)), rtol=1e-4)
    entropies = np.sum([[-p @ np.log(p + 1e-300) for p in tree] for tree in power], axis=0)
    found = packets.entropy_tree(many, wavelet=wavelet, levels=levels)
    np.testing.assert_allclose(found / 200, entropies, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("level", range(1, 6))
def test_a_tone_lands_in_the_node_of_its_frequency(level):
    nodes = packets.level_nodes(level)
    centres = packets.node_bands(nodes).mean(axis=1)
    tones = np.hamming(200) * np.sin(2 * np.pi * np.outer(centres, np.arange(200)) / 8000 + 1)
    loudest = packets.energy_tree(tones)[:, nodes].argmax(axis=1)
    np.testing.assert_array_equal(loudest, np.arange(2**level))


def test_the_mel_like_tree_tiles_the_band():
    low, high = packets.node_bands(packets.mel_tree()).T
    assert list(high - low) == [125] * 12 + [250] * 6 + [500] * 2
    assert [*low, 4000] == [0, *high]


def bases(node, levels):
    yield [node]
    if levels:
        for left in bases(2 * node + 1, levels - 1):
            for right in bases(2 * node + 2, levels - 1):
                yield left + right


@pytest.mark.parametrize("seed", range(12))
def test_best_basis_matches_exhaustive_search(seed):
    levels = 1 + seed % 4
    depth, _ = packets.node_position(np.arange(2 ** (levels + 1) - 1))
    costs = np.random.default_rng(seed).uniform(1, 2, len(depth)) / 2.0**depth
    assert list(packets.best_basis(costs)) == min(bases(0, levels), key=lambda b: costs[b].sum())


def test_best_basis_keeps_a_click_whole_and_splits_a_tone():
    click, tone = np.eye(1, 200, 90), np.hamming(200) * np.sin(0.54 * np.arange(200))
    assert list(packets.best_basis(packets.entropy_tree(click))) == [0]
    assert packets.level_nodes(5)[5] in packets.best_basis(packets.entropy_tree([tone]))


def planted_energies():
    """Leaves 1 and 6 of 8 vary independently, with 80% and 20% of the variance."""
    leaves = np.full((4, 8), 5.0)
    leaves[:, 1] += 2 * np.array([1, 1, -1, -1])
    leaves[:, 6] += np.array([1, -1, 1, -1])
    return packets.sum_leaves(leaves)


@pytest.mark.parametrize("reading", ["loading", "variance"])
def test_bsat_finds_planted_nodes(reading):
    small = abstract_tree(planted_energies(), erv=0.7, reading=reading)
    assert list(small.nodes) == [3, 8, 1]
    np.testing.assert_allclose(small.rrv, 0.8)
    np.testing.assert_allclose(small.cost, 0.1)
    large = abstract_tree(planted_energies(), erv=0.9, reading=reading)
    assert list(large.nodes) == [3, 8, 1, 2, 13, 6]


def test_correlations_count_a_faint_node_as_much_as_a_loud_one():
    faint = abstract_tree(planted_energies(), erv=0.7, reading="correlation")
    assert list(faint.nodes) == [3, 8, 1, 2, 13, 6]
    np.testing.assert_allclose(faint.rrv, 1)


def test_the_lower_of_two_correlated_nodes_wins_whatever_the_rounding():
    rng = np.random.default_rng(0)
    for _ in range(20):
        leaves = rng.gamma(1, 1, (50, 1)) * rng.uniform(1, 9, 2) + rng.gamma(1, 0.1, (50, 2))
        energies = packets.sum_leaves(leaves)
        tree = abstract_tree(energies, erv=0.7)
        assert list(tree.nodes) == [1]
        assert tree.rrv[0] == pytest.approx((1 + np.corrcoef(leaves.T)[0, 1]) / 2)


def test_readings_differ_when_nodes_vary_together():
    leaves = 9 + np.outer([1, 1, -1, -1], [3, 2.9, 0, 0]) + np.outer([1, -1, 1, -1], [0, 0, 0, 2])
    energies = packets.sum_leaves(leaves)
    assert {3, 6} < set(abstract_tree(energies, erv=0.95, reading="loading").nodes)
    assert {3, 4} < set(abstract_tree(energies, erv=0.95, reading="variance").nodes)


@pytest.mark.parametrize("reading", READINGS)
def test_trees_grow_with_erv_and_ignore_gain(reading):
    rng = np.random.default_rng(1)
    energies = packets.sum_leaves(rng.gamma(1, rng.uniform(1, 9, 32), (300, 32)))
    previous = set()
    for erv in (0.1, 0.7, 0.96, 1):
        tree = abstract_tree(energies, erv=erv, reading=reading)
        assert previous < set(tree.nodes) and (tree.cost >= 0).all()
        previous = set(tree.nodes)
        assert previous == set(abstract_tree(1e-6 * energies, erv=erv, reading=reading).nodes)
    assert len(previous) == 62
    assert np.isfinite(abstract_tree(0 * energies, reading=reading).rrv).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda: packets.energy_tree(np.zeros(200)),
        lambda: packets.energy_tree(np.zeros((1, 200)), levels=9),
        lambda: packets.energy_tree(np.zeros((1, 200)), wavelet="bior2.2"),
        lambda: packets.best_basis(np.zeros(6)),
        lambda: packets.best_basis([0, np.nan, 0]),
        lambda: abstract_tree(planted_energies(), erv=70),
        lambda: abstract_tree(planted_energies(), reading="other"),
        lambda: abstract_tree(planted_energies()[:1]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError):
        call()
