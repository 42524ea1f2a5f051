"""The amino-acid alphabet and the tables that several features share."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ALPHABET = "ARNDCQEGHILKMFPSTWYV"  # PSI-BLAST's column order
UNKNOWN = len(ALPHABET)

_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(ALPHABET.encode())] = range(UNKNOWN)

# Kyte and Doolittle 1982, in tenths so that sums are exact.
HYDROPATHY = np.array([18, -45, -35, -35, 25, -35, -35, -4, -32, 45, 38, -39, 19, 28, -16, -8, -7, -9, -13, 42, 0])


def encode(sequence: str) -> Array:
    return _CODES[np.frombuffer(sequence.encode(), np.uint8)]


@cache
def _blosum62() -> Array:
    from scoring_matrices.lib import ScoringMatrix

    matrix = ScoringMatrix.from_name("BLOSUM62")
    return np.array([[matrix[row, column] for column in ALPHABET] for row in ALPHABET + "X"], np.int8)


def blosum_rows(sequence: str) -> Array:
    """The profile of a protein with no known relatives."""
    rows: Array = _blosum62()[encode(sequence)]
    return rows


def hydropathy_track(sequence: str, window: int = 19) -> Array:
    """Mean hydropathy around each residue; a membrane helix rises above 1.6."""
    totals = np.concatenate([[0], np.cumsum(HYDROPATHY[encode(sequence)])]) / 10
    positions = np.arange(len(sequence))
    starts, ends = (np.clip(positions + shift, 0, len(sequence)) for shift in (-(window // 2), window // 2 + 1))
    track: Array = (totals[ends] - totals[starts]) / (ends - starts)
    return track
