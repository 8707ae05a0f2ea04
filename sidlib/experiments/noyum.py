"""Claims N1 to N8, on Noyum et al. (2021), decided from the stored scores."""

from collections.abc import Iterator

import numpy as np

from sidlib.experiments import store
from sidlib.experiments.claims import Claim, Finding
from sidlib.experiments.noyum_identification import EMOTIFY, MIR1K, accuracy
from sidlib.experiments.noyum_separation import (
    DENOISING,
    MODES,
    RATIOS_DB,
    SEPARATION,
    chosen_factor,
    gnsdr,
)
from sidlib.metrics.intervals import mean_interval

EXPERIMENTS = [SEPARATION, DENOISING, EMOTIFY, MIR1K]
PROTOCOLS = {"emotify-4": EMOTIFY.name, "mir1k-18": MIR1K.name}


def _separation() -> Iterator[Finding]:
    trials = store.load(SEPARATION.name)
    for ratio in RATIOS_DB:
        gain = gnsdr(trials, ratio_db=ratio)
        compared = f"GNSDR against 0, mixed at {ratio:g} dB"
        yield Finding("mir1k-separation", compared, f"{gain.value:.2f} dB", gain, "dB")


def _denoising() -> Iterator[Finding]:
    trials = store.load(DENOISING.name)
    songs = trials["group"][~trials["development"]]
    for mode in MODES:
        k, (chosen, universal) = chosen_factor(trials, mode)
        compared = f"SNR gain of a {mode} threshold, k = {k:g} against k = 1"
        ours = f"{chosen.mean():.2f} against {universal.mean():.2f} dB"
        yield Finding(
            "mir1k voices", compared, ours, mean_interval(chosen - universal, songs), "dB"
        )


def claims() -> list[Claim]:
    """The first paper's claims, each with its findings."""
    stored = {protocol: store.load(name) for protocol, name in PROTOCOLS.items()}

    def leads(*comparisons: tuple[str, str, str]) -> list[Finding]:
        return [
            Finding(
                protocol,
                compared,
                " against ".join(f"{accuracy(results, side).value:.1f}%" for side in (one, other)),
                accuracy(results, one, against=other),
                "points",
            )
            for protocol, results in stored.items()
            for compared, one, other in comparisons
        ]

    def speeds() -> Iterator[Finding]:
        for protocol, results in stored.items():
            both, classifier = results["seconds"].sum(axis=2), results["seconds"][:, :, 1]
            for stage, seconds in (("features and linear SVM", both), ("SVM alone", classifier)):
                dwt, mfcc = 1000 * seconds.T
                ours = f"{dwt.mean():.0f} against {mfcc.mean():.0f} ms"
                saved = mean_interval(mfcc - dwt, np.arange(len(dwt)))
                yield Finding(protocol, f"DWT against MFCC, {stage}", ours, saved, "ms")

    separating = leads(
        ("DWT after RPCA, against the mixture", "dwt linear", "dwt-mixture linear"),
        ("MFCC after RPCA, against the mixture", "mfcc linear", "mfcc-mixture linear"),
    )
    features = leads(
        ("DWT against raw samples with an RBF SVM", "dwt linear", "raw rbf"),
        ("MFCC against raw samples with an RBF SVM", "mfcc linear", "raw rbf"),
    )
    kernels = leads(
        ("linear against polynomial kernel", "mfcc linear", "mfcc poly"),
        ("linear against RBF kernel", "mfcc linear", "mfcc rbf"),
        ("linear SVM against GMM", "mfcc linear", "mfcc gmm"),
    )
    wavelets = leads(
        ("DWT against MFCC, linear SVM", "dwt linear", "mfcc linear"),
        ("DWT with signed statistics, against MFCC", "signed linear", "mfcc linear"),
    )
    classifiers = leads(
        ("linear SVM against GMM, on DWT", "dwt linear", "dwt gmm"),
        ("linear SVM against GMM, on MFCC", "mfcc linear", "mfcc gmm"),
    )
    families = leads(("best other family in inner folds against db4", "rival linear", "dwt linear"))
    return [
        Claim(
            "N1",
            "RPCA's sparse part is the voice; † separating helps identification",
            "figures only",
            "noyum",
            [*_separation(), *separating],
        ),
        Claim(
            "N2",
            "The universal threshold is too high for audio",
            "figure only",
            "wavelets",
            list(_denoising()),
        ),
        Claim("N3", "Features are essential", "36.78% raw", "noyum", features),
        Claim("N4", "A linear SVM is the best MFCC system", "61.49%", "noyum", kernels),
        Claim("N5", "DWT (db4, level 4) beats MFCC", "83.96%", "noyum", wavelets),
        Claim("N6", "SVM beats GMM", "", "noyum", classifiers),
        Claim("N7", "DWT trains faster than MFCC", "1,068 s", "noyum", list(speeds())),
        Claim("N8", "† Another wavelet family beats db4", "", "noyum", families),
    ]
