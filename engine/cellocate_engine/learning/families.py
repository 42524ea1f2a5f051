"""Groups related proteins, so that validation can keep them out of each other's folds."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing

import numpy as np

from cellocate_engine.cache import Cache
from cellocate_engine.errors import CellocateError
from cellocate_engine.job import Job
from cellocate_engine.residues import ALPHABET, Array, encode

IDENTITY, COVERAGE = 0.3, 0.5

# Short proteins reach 30% identity by chance, so an alignment must also be unlikely by chance.
_MAX_PAIR_EXPECTATION = 1e-5
_LAMBDA, _K = 0.267, 0.041  # BLOSUM62 with gaps 11, 1
_LONGEST = 2000
_CANDIDATES = 32  # fills the aligner's vector lanes
_BLOCK = 64
_ALIKE = ("LVIM", "C", "A", "G", "ST", "P", "FYW", "EDNQ", "KR", "H")  # Murphy et al. 2000
_SEEDS = ((0, 1, 2, 4, 5, 7), (0, 1, 3, 6, 8, 9), (0, 2, 3, 4, 8, 11))
_LETTER = np.array([next((i for i, group in enumerate(_ALIKE) if x in group), -1) for x in ALPHABET + "X"])


def _seed_words(sequence: str) -> Array:
    letters = _LETTER[encode(sequence.ljust(12, "X"))]
    words = []
    for number, seed in enumerate(_SEEDS):
        places = np.array([letters[offset : len(letters) - seed[-1] + offset] for offset in seed])
        words.append((10 ** np.arange(6) @ places)[places.min(axis=0) >= 0] + number * 10**6)
    return np.unique(np.concatenate(words)).astype(np.int32)


def _candidates(sequences: Sequence[str], job: Job) -> Array:
    """For each protein, those that share most rare seed words with it beyond what their lengths explain."""
    from scipy.sparse import csr_array

    words = []
    for sequence in sequences:
        job.check()
        words.append(_seed_words(sequence))
    sizes = np.array([len(found) for found in words])
    columns = np.concatenate(words)
    frequency = np.bincount(columns, minlength=len(_SEEDS) * 10**6)
    rarity = np.log1p(len(sequences) / frequency[columns]).astype(np.float32)
    matrix = csr_array((rarity, columns, np.r_[0, np.cumsum(sizes)].astype(np.int32)))
    transposed = matrix.T.tocsr()
    # What each protein shares with all the others sets what a pair of them shares by chance.
    background = matrix @ matrix.sum(axis=0) - (matrix * matrix).sum(axis=1) + 1
    background = (background / math.sqrt(background.sum())).astype(np.float32)
    unit = float(np.mean(rarity**2)) if len(rarity) else 1.0
    keep = min(_CANDIDATES, len(sequences) - 1)
    best = np.zeros((len(sequences), keep), int)

    def rank(start: int) -> None:
        shared = (matrix[start : start + _BLOCK] @ transposed).toarray()
        expected = background[start : start + _BLOCK, None] * background
        excess = (shared - expected) / np.sqrt(expected + unit)
        excess[np.arange(len(excess)), start + np.arange(len(excess))] = -np.inf
        best[start : start + _BLOCK] = np.argpartition(-excess, keep - 1, axis=1)[:, :keep]

    starts = range(0, len(sequences), _BLOCK)
    job.stage("Looking for relatives", len(starts))
    for _ in job.map(rank, starts):
        job.advance()
    return best


def _components(sequences: Sequence[str], identity: float, coverage: float, job: Job) -> Array:
    import pyopal
    from scipy.cluster.hierarchy import DisjointSet

    aligner = pyopal.Aligner("BLOSUM62", gap_open=12, gap_extend=1)
    letters = str.maketrans("JOU", "XXX")
    sequences = [sequence[:_LONGEST].translate(letters) for sequence in sequences]
    candidates = _candidates(sequences, job)
    families = DisjointSet(range(len(sequences)))
    # Read by the threads, written by this one. A stale value only costs an alignment: the result is the same.
    known = np.arange(len(sequences))

    def significant(query: int) -> Iterator[int]:
        targets = [int(target) for target in candidates[query] if known[target] != known[query]]
        database = pyopal.Database([sequences[target] for target in targets])
        hits = aligner.align(sequences[query], database, algorithm="sw") if targets else []
        for hit in sorted(hits, key=lambda hit: -hit.score):
            lengths = len(sequences[query]), len(sequences[target := targets[hit.target_index]])
            chance = _K * lengths[0] * lengths[1] * math.exp(-_LAMBDA * hit.score)
            # An alignment that is long and alike enough scores at least this; below it, none is traced.
            if chance < _MAX_PAIR_EXPECTATION and hit.score >= 2 * identity * coverage * min(lengths):
                yield target

    def related(first: int, second: int) -> bool:
        shorter, longer = sorted((sequences[first], sequences[second]), key=lambda text: (len(text), text))
        [hit] = aligner.align(shorter, pyopal.Database([longer]), mode="full", algorithm="sw")
        assert isinstance(hit, pyopal.FullResult)
        long_enough = hit.query_end - hit.query_start + 1 >= coverage * len(shorter)
        return long_enough and hit.alignment.count("M") >= identity * len(hit.alignment)

    def relatives(query: int) -> list[int]:
        found: list[int] = []
        for target in significant(query):
            joined = any(known[target] == known[other] for other in (query, *found))
            if not joined and related(query, target):
                found.append(target)
        return found

    job.stage("Grouping proteins into families", len(sequences))
    for query, found in job.map(relatives, range(len(sequences))):
        for target in found:
            families.merge(query, target)
        if found:
            known[list(families.subset(query))] = families[query]
        job.advance()
    return known


def find_families(
    sequences: Sequence[str], identity: float = IDENTITY, coverage: float = COVERAGE, job: Job | None = None
) -> Array:
    """A family number per sequence: single linkage at `identity` over `coverage` of the shorter protein."""
    if not (0 < identity <= 1 and 0 < coverage <= 1):
        raise CellocateError("A family's identity and coverage must be above 0 and at most 100 percent.")
    distinct = sorted(set(sequences))
    everything = "\n".join(distinct)
    with closing(Cache(f"families 1 {identity} {coverage}")) as cache:
        if (stored := cache.get(everything)) is None:
            found = (
                _components(distinct, identity, coverage, job or Job()) if len(distinct) > 1 else [0] * len(distinct)
            )
            numbers: dict[int, int] = {}
            stored = np.array([numbers.setdefault(root, len(numbers)) for root in found], "<i4").tobytes()
            cache.put(everything, stored)
    family_of = dict(zip(distinct, np.frombuffer(stored, "<i4").tolist(), strict=True))
    return np.array([family_of[sequence] for sequence in sequences], np.int32)
