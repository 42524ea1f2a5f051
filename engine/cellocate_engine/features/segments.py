"""Dehzangi et al. 2015: an attribute over segments (OSD, OSA) and profile statistics (PSSM-SC, PSSM-AC)."""

import numpy as np

from cellocate_engine.features.divergence import consensus, probabilities
from cellocate_engine.residues import ALPHABET, Array

LAGS = np.arange(1, 11)
OSD_PERCENTS = np.arange(5, 80, 5)
OSA_PERCENTS = np.arange(10, 80, 10)


def _segment_names(percents: Array) -> list[str]:
    return ["all", *(f"{end}{percent}" for end in ("first", "last") for percent in percents)]


OSD_NAMES = _segment_names(OSD_PERCENTS)
OSA_NAMES = [f"{segment}_lag{lag}" for segment in _segment_names(OSA_PERCENTS) for lag in LAGS]
AUTOCOVARIANCE_NAMES = [f"{letter}_lag{lag}" for lag in LAGS for letter in ALPHABET]


def segment_bounds(length: int, percents: Array) -> tuple[Array, Array]:
    """Starts and ends of the whole, of each first part and of each last part."""
    sizes = np.maximum(length * percents // 100, 1)
    return np.r_[0, 0 * sizes, length - sizes], np.r_[length, sizes, 0 * sizes + length]


def _along_consensus(scores: Array, attribute: tuple[float, ...]) -> Array:
    values = np.array(attribute)
    track: Array = ((values - values.mean()) / values.std())[consensus(scores)]
    return track


def osd(scores: Array, attribute: tuple[float, ...]) -> Array:
    totals = np.r_[0, np.cumsum(_along_consensus(scores, attribute))]
    starts, ends = segment_bounds(len(scores), OSD_PERCENTS)
    means: Array = (totals[ends] - totals[starts]) / (ends - starts)
    return means


def osa(scores: Array, attribute: tuple[float, ...]) -> Array:
    track = _along_consensus(scores, attribute)
    later = np.lib.stride_tricks.sliding_window_view(np.r_[track[1:], 0 * LAGS], len(LAGS))
    totals = np.vstack([0 * LAGS, np.cumsum(track[:, None] * later, axis=0)])
    starts, ends = segment_bounds(len(track), OSA_PERCENTS)
    pairs = np.maximum((ends - starts)[:, None] - LAGS, 0)
    sums = totals[starts[:, None] + pairs, LAGS - 1] - totals[starts]
    means: Array = (sums / np.maximum(pairs, 1)).ravel()
    return means


def semi_composition(scores: Array) -> Array:
    means: Array = probabilities(scores).mean(axis=0)
    return means


def autocovariance(scores: Array) -> Array:
    centred = probabilities(scores)
    centred -= centred.mean(axis=0)
    return np.concatenate(
        [np.einsum("ij,ij->j", centred[:-lag], centred[lag:]) / max(len(scores) - lag, 1) for lag in LAGS]
    )
