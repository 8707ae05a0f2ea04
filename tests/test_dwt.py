import numpy as np
import pytest
import pywt

from sidlib.errors import InputError
from sidlib.features import dwt

TIME = np.arange(16384) / 16000
NOISE = np.random.default_rng(0).standard_normal(len(TIME), np.float32)


@pytest.mark.parametrize("mode", ["soft", "hard"])
def test_shrink_matches_pywavelets(mode):
    expected = pywt.threshold(NOISE, 0.7, mode)
    np.testing.assert_allclose(dwt.shrink(NOISE, 0.7, mode=mode), expected, atol=1e-6)


@pytest.mark.parametrize("wavelet", dwt.FAMILIES.values())
@pytest.mark.parametrize("length", [1, 7, 1001, 4096])
def test_no_threshold_gives_the_signal_back(wavelet, length):
    restored = dwt.denoise(NOISE[:length], k=0, wavelet=wavelet)
    np.testing.assert_allclose(restored, NOISE[:length], atol=1e-5)


def test_universal_threshold_leaves_only_the_lowest_bands_share_of_noise():
    assert dwt.denoise(5 * NOISE, k=1).var() == pytest.approx(25 / 16, rel=0.1)


def test_search_measures_the_gain_and_prefers_a_lower_soft_threshold():
    clean = (np.sin(2 * np.pi * 1400 * TIME) * (TIME < 0.2)).astype(np.float32)
    noisy = clean + 0.1 * NOISE
    soft, hard = (dwt.denoising_gains(clean, noisy, mode=mode) for mode in ("soft", "hard"))
    left = dwt.denoise(noisy, k=0.5, sigma=0.1 * NOISE.std()) - clean
    assert soft[4] == pytest.approx(10 * np.log10(np.var(0.1 * NOISE) / np.var(left)), abs=0.01)
    assert soft.max() > 2
    assert soft.argmax() < hard.argmax()


@pytest.mark.parametrize("wavelet", dwt.FAMILIES.values())
@pytest.mark.parametrize(("band", "hz"), list(enumerate([200, 750, 1500, 3000, 6000])))
def test_a_tone_has_most_power_in_its_band(wavelet, band, hz):
    statistics = dwt.subband_statistics(np.sin(2 * np.pi * hz * TIME), wavelet=wavelet, k=0)
    assert statistics[:, dwt.STATISTICS.index("power")].argmax() == band


@pytest.mark.parametrize("signed", [False, True])
def test_statistics_follow_the_papers_equations(signed):
    expected = []
    for x in pywt.wavedec(NOISE[:1000].astype(float), "db4", "periodization", 4):
        values = x if signed else np.abs(x)
        density = np.abs(np.fft.fft(x)) ** 2 / len(x)
        entropy = -np.sum(x**2 * np.log(x**2)) / len(x)
        expected.append([values.mean(), np.median(values), x.std(), density.mean(), entropy])
    found = dwt.subband_statistics(NOISE[:1000], k=0, signed=signed)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_statistics_ignore_polarity_and_are_zero_on_silence():
    np.testing.assert_allclose(dwt.subband_statistics(-NOISE), dwt.subband_statistics(NOISE))
    assert not dwt.subband_statistics(0 * NOISE).any()


@pytest.mark.parametrize(
    "options", [{"wavelet": "morl"}, {"levels": 0}, {"mode": "firm"}, {"k": -1}, {"sigma": np.nan}]
)
def test_rejects_bad_settings(options):
    with pytest.raises(InputError):
        dwt.denoise(NOISE, **options)


def test_search_needs_noise():
    with pytest.raises(InputError, match="noisy copy"):
        dwt.denoising_gains(NOISE, NOISE)
