"""Applying a model to proteins, and explaining one call."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from cellocate_engine import library
from cellocate_engine.batches import uncached
from cellocate_engine.errors import CellocateError
from cellocate_engine.features import embeddings
from cellocate_engine.features.groups import Batch, process, rows_by_sequence
from cellocate_engine.files import StrPath
from cellocate_engine.formats.proteins import Protein
from cellocate_engine.job import Job
from cellocate_engine.learning.frozen import widened
from cellocate_engine.learning.model import Model, load_model
from cellocate_engine.predictions import PENDING, Predictions
from cellocate_engine.record import new_record
from cellocate_engine.residues import Array, blosum_rows
from cellocate_engine.search.profiles import Profile, Profiles, Searched, choose_source

_WINDOWS = 30
_SHORTEST_WINDOW = 8


def predict(
    proteins: Sequence[Protein],
    model: Model | StrPath,
    profiles: Profiles | None = None,
    *,
    inputs: Iterable[StrPath] = (),
    on_rows: Callable[[Predictions], None] | None = None,
    job: Job | None = None,
) -> Predictions:
    """`inputs` are recorded, and no export replaces them. `on_rows` sees the result as it fills."""
    job, profiles = job or Job(), profiles or Profiles()
    if not proteins:
        raise CellocateError("There are no proteins to predict.")
    path = None if isinstance(model, Model) else library.find_model(model, profiles)
    chosen = model if isinstance(model, Model) else load_model(str(path))
    rows = rows_by_sequence(proteins)
    source = choose_source(profiles, list(rows), chosen.origin, job) if chosen.origin else None
    facts = chosen.facts()
    settings = {"Model": chosen.name, "Method": facts["Method"], "Model accuracy": facts["Accuracy"]}
    shape = len(proteins), len(chosen.classes)
    result = Predictions(
        chosen.name,
        str(path or ""),
        chosen.classes,
        tuple(proteins),
        np.full(shape, np.nan, np.float32),
        np.zeros(shape, bool),
        [PENDING if protein.usable else protein.note for protein in proteins],
        new_record([str(Path(name).absolute()) for name in inputs], settings, source),
    )
    predictor = msgspec.structs.replace(chosen.predictor, steps=widened(chosen.predictor.steps))
    blocks = chosen.method.blocks
    next_update = time.monotonic() + 0.3
    with threadpool_limits(1):  # the batches share the cores
        for batch, found in process(
            list(rows), blocks, source, lambda b: predictor.probabilities(b.matrix(blocks)), job
        ):
            _fill(result, rows, batch, found, predictor.called(found))
            if on_rows and (now := time.monotonic()) > next_update:
                on_rows(result)
                next_update = now + max(0.5, 20 * (time.monotonic() - now))
    return result


def _fill(result: Predictions, rows: dict[str, list[int]], batch: Batch, found: Array, called: Array) -> None:
    for place, sequence in enumerate(batch.sequences):
        profile = batch.profiles[place] if batch.profiles else None
        for row in rows[sequence]:
            own = result.proteins[row].note
            result.notes[row] = f"{own} {profile.note}".strip() if profile else own
            if not (profile and profile.failed):
                result.probabilities[row], result.called[row] = found[place], called[place]


def used_profile(result: Predictions, row: int, job: Job | None = None) -> Profile | None:
    """The profile behind a row, if it is still in the cache or in its files. Starts no search."""
    job, sequence = job or Job(), result.proteins[row].sequence
    if not result.record.profiles or np.isnan(result.probabilities[row, 0]):
        return None
    try:
        source = choose_source(result.record.profiles, [], None, job)
        if isinstance(source, Searched) and uncached(source.namespace, [sequence]):
            return None
        return dict(source.profiles([sequence], job))[sequence]
    except CellocateError:
        job.check()
        return None


@dataclass(frozen=True)
class Explanation:
    location: str
    starts: Array  # of the windows, from 0
    ends: Array
    drops: Array  # how far the location's probability falls when a window is hidden

    def __str__(self) -> str:
        strongest = int(self.drops.argmax())
        if self.drops[strongest] < 0.05:
            return f"No one stretch decides: hiding any lowers {self.location} by under 5 points."
        return (
            f"Rests most on residues {self.starts[strongest] + 1} to {self.ends[strongest]}: hiding them lowers "
            f"{self.location} by {100 * self.drops[strongest]:.0f} points."
        )


def explain(result: Predictions, row: int, model: Model | None = None, job: Job | None = None) -> Explanation:
    """Hides one window of the sequence at a time behind unknown residues, and predicts again."""
    job, sequence = job or Job(), result.proteins[row].sequence
    if np.isnan(result.probabilities[row, 0]):
        raise CellocateError("This protein has no call to explain.")
    if not model:
        path = Path(result.model_path)
        model = load_model(path if path.is_file() else library.find_model(result.model))
    profile = used_profile(result, row, job)
    if model.origin and not profile:
        if "BLOSUM62" not in result.notes[row]:
            raise CellocateError("This protein's profile is no longer at hand. Predict it again first.")
        profile = Profile(blosum_rows(sequence))
    size = max(_SHORTEST_WINDOW, -(-len(sequence) // _WINDOWS))
    starts = np.arange(0, len(sequence), size)
    ends = np.minimum(starts + size, len(sequence))
    windows: list[tuple[int, int]] = [(0, 0), *zip(starts.tolist(), ends.tolist(), strict=True)]
    variants = [sequence[:start] + "X" * (end - start) + sequence[end:] for start, end in windows]
    masked = [
        Profile(np.vstack([profile.scores[:start], blosum_rows("X" * (end - start)), profile.scores[end:]]))
        for start, end in windows
        if profile
    ]
    pooled = {}
    if model.method.needs_weights:
        encoder, vectors = embeddings.load_encoder(model.method.size, job), {}
        job.stage("Hiding one stretch at a time", len(variants))
        for variant, vector in job.map(lambda variant: embeddings.embed(encoder, variant), variants):
            vectors[variant] = vector
            job.advance()
        pooled[model.method.size] = [vectors[variant] for variant in variants]
    found = model.predictor.probabilities(Batch(variants, masked, pooled).matrix(model.method.blocks))
    if model.classes != result.classes or not np.allclose(found[0], result.probabilities[row], atol=0.1):
        raise CellocateError(f"The model {result.model} has changed since this result. Predict again first.")
    top = int(result.probabilities[row].argmax())
    return Explanation(model.classes[top], starts, ends, found[0, top] - found[1:, top])
