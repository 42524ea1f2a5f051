"""The feature groups by name, and computing any mix of them as proteins finish."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellocate_engine.batches import chunks
from cellocate_engine.features import divergence, embeddings, segments
from cellocate_engine.features.attributes import Attribute
from cellocate_engine.features.sequence import sequence_feature_names, sequence_features
from cellocate_engine.features.weights import BACKBONES
from cellocate_engine.formats.proteins import Protein
from cellocate_engine.job import Job
from cellocate_engine.residues import ALPHABET, Array, encode
from cellocate_engine.search.profiles import Profile, Source

GROUPS = {
    "ptm": "PTM",
    "ctm": "CTM",
    "aeca": "AECA",
    "osd": "OSD",
    "osa": "OSA",
    "pssm-sc": "PSSM-SC",
    "pssm-ac": "PSSM-AC",
    "sequence": "Sequence",
    "language-model": "Language model",
    "language-model-detail": "Language model detail",
}
ATTRIBUTE_GROUPS = ("osd", "osa")

_FROM_PROFILE: dict[str, tuple[Callable[..., Array], Sequence[str]]] = {
    "ctm": (lambda scores: divergence.transitions(divergence.consensus(scores)), divergence.TRANSITION_NAMES),
    "aeca": (divergence.aeca, divergence.AECA_NAMES),
    "osd": (segments.osd, segments.OSD_NAMES),
    "osa": (segments.osa, segments.OSA_NAMES),
    "pssm-sc": (segments.semi_composition, ALPHABET),
    "pssm-ac": (segments.autocovariance, segments.AUTOCOVARIANCE_NAMES),
}
_BATCH = 256
_BATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Block:
    """A group with the one setting that its values depend on. Methods that share a block compute it once."""

    group: str
    attribute: Attribute | None = None
    size: str = ""

    @property
    def needs_profiles(self) -> bool:
        return self.group in _FROM_PROFILE

    def names(self) -> list[str]:
        parts: Sequence[str]
        if self.size:
            parts = [
                f"{pool}_{unit + 1}"
                for pool in embeddings.POOLS[self.group]
                for unit in range(BACKBONES[self.size].width)
            ]
        elif self.needs_profiles:
            parts = _FROM_PROFILE[self.group][1]
        else:
            parts = divergence.TRANSITION_NAMES if self.group == "ptm" else sequence_feature_names()
        return [f"{self.group}_{part}" for part in parts]

    def values(self, sequences: Sequence[str], scores: Sequence[Array], pooled: Sequence[bytes]) -> Array:
        if self.size:
            return embeddings.as_matrix(pooled, self.group)
        if self.group == "sequence":
            return sequence_features(sequences)
        if self.group == "ptm":
            return np.array([divergence.transitions(encode(sequence)) for sequence in sequences], np.float32)
        settings = [self.attribute.values] if self.attribute else []
        return np.array([_FROM_PROFILE[self.group][0](one, *settings) for one in scores], np.float32)


@dataclass(frozen=True)
class Batch:
    """Finished proteins whose features have yet to be computed, on whichever thread is free."""

    sequences: Sequence[str]
    profiles: Sequence[Profile]
    pooled: dict[str, list[bytes]]

    def matrix(self, blocks: Sequence[Block]) -> Array:
        scores = [profile.scores for profile in self.profiles]
        return np.hstack([block.values(self.sequences, scores, self.pooled.get(block.size, [])) for block in blocks])


def _in_batches(stream: Iterator[tuple[str, Any]]) -> Iterator[dict[str, Any]]:
    batch, started = {}, time.monotonic()
    for sequence, value in stream:
        batch[sequence] = value
        if len(batch) == _BATCH or time.monotonic() - started > _BATCH_SECONDS:
            yield batch
            batch, started = {}, time.monotonic()
    if batch:
        yield batch


def process(
    distinct: Sequence[str],
    blocks: Sequence[Block],
    source: Source | None,
    work: Callable[[Batch], Any],
    job: Job,
) -> Iterator[tuple[Batch, Any]]:
    """Calls `work` on batches of the distinct sequences, as soon as their profiles and embeddings are there."""
    sizes = list(dict.fromkeys(block.size for block in blocks if block.size))
    if not sizes and not source:
        job.stage("Reading the sequences", len(distinct))
        for batch, result in job.map(work, (Batch(part, [], {}) for part in chunks(distinct, _BATCH))):
            job.advance(len(batch.sequences))
            yield batch, result
        return
    # The slowest input sets the pace; the others are finished first.
    streamed = None if source else sizes.pop()
    finished: dict[str, dict[str, Any]] = {size: dict(embeddings.embeddings(size, distinct, job)) for size in sizes}
    stream = source.profiles(distinct, job) if source else embeddings.embeddings(str(streamed), distinct, job)
    for values in _in_batches(stream):
        pooled = {size: [finished[size].pop(sequence) for sequence in values] for size in sizes}
        if streamed:
            pooled[streamed] = list(values.values())
        batch = Batch(list(values), list(values.values()) if source else [], pooled)
        yield batch, work(batch)


@dataclass(frozen=True)
class Features:
    blocks: dict[Block, Array]  # a row per sequence
    notes: list[str]
    failed: Array

    def matrix(self, blocks: Sequence[Block], rows: Array) -> Array:
        return np.hstack([self.blocks[block][rows] for block in blocks], dtype=np.float32)


def rows_by_sequence(proteins: Sequence[Protein]) -> dict[str, list[int]]:
    """Of the proteins that can be predicted."""
    rows: dict[str, list[int]] = {}
    for row, protein in enumerate(proteins):
        if protein.usable:
            rows.setdefault(protein.sequence, []).append(row)
    return rows


def compute_features(proteins: Sequence[Protein], blocks: Sequence[Block], source: Source | None, job: Job) -> Features:
    rows = rows_by_sequence(proteins)
    features = Features(
        {
            block: np.zeros((len(proteins), len(block.names())), np.float16 if block.size else np.float32)
            for block in blocks
        },
        ["" if protein.usable else protein.note for protein in proteins],
        np.array([not protein.usable for protein in proteins]),
    )

    def store(batch: Batch) -> None:
        for block, matrix in features.blocks.items():
            for sequence, values in zip(batch.sequences, batch.matrix([block]), strict=True):
                matrix[rows[sequence]] = values
        for sequence, profile in zip(batch.sequences, batch.profiles, strict=False):
            for row in rows[sequence]:
                features.notes[row], features.failed[row] = profile.note, profile.failed

    for _ in process(list(rows), blocks, source, store, job):
        pass
    return features
