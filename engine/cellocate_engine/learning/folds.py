"""Splitting proteins for validation."""

from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec
import numpy as np

from cellocate_engine.dataset import Dataset
from cellocate_engine.errors import CellocateError, counted, some
from cellocate_engine.learning.families import COVERAGE, IDENTITY
from cellocate_engine.residues import Array

Scheme = Literal["families", "random", "jackknife", "given", "test"]

NOT_TESTED = -1
MAX_CLASSES = 100


class Validation(msgspec.Struct, frozen=True):
    scheme: Scheme = "families"
    folds: int = 5
    identity: float = IDENTITY
    coverage: float = COVERAGE
    seed: int = 0

    @property
    def mixes_relatives(self) -> bool:
        return self.scheme in ("random", "jackknife")

    @property
    def least_class_size(self) -> int:
        return self.folds if self.scheme in ("families", "random") else 2

    @property
    def meaning(self) -> str:
        """Completes "scores ..."."""
        if self.mixes_relatives:
            return "on relatives of the training set"
        return {"families": "on new families", "given": "on the given folds", "test": "on the test file"}[self.scheme]

    def __str__(self) -> str:
        related = f"{self.identity:.0%} identity over {self.coverage:.0%} of the shorter protein"
        return {
            "families": f"{self.folds} folds, each family ({related}) kept in one fold",
            "random": f"{self.folds} stratified random folds",
            "jackknife": "the jackknife (each protein left out in turn)",
            "given": "the folds given with the data",
            "test": "a separate test file",
        }[self.scheme]


def grouped_folds(labels: Array, groups: Array, count: int, seed: int) -> Array:
    """A fold per protein. Groups stay whole; largest first, each goes where its classes are scarcest."""
    members = np.unique(groups, return_inverse=True)[1]
    loads = np.zeros((members.max() + 1, labels.shape[1]))
    np.add.at(loads, members, labels / np.maximum(labels.sum(axis=0), 1))
    sizes = np.bincount(members)
    filled, filled_sizes = np.zeros((count, labels.shape[1])), np.zeros(count)
    fold_of = np.zeros(len(sizes), np.int32)
    for group in np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes)):
        fold = fold_of[group] = np.lexsort((filled_sizes, (filled @ loads[group]).round(12)))[0]
        filled[fold] += loads[group]
        filled_sizes[fold] += sizes[group]
    folds: Array = fold_of[members]
    return folds


def check_classes(dataset: Dataset, validation: Validation) -> None:
    """What can be refused before any feature is computed."""
    sizes = dataset.class_sizes
    if len(sizes) < 2:
        have = ", ".join(f"{name} ({size})" for name, size in sizes.items()) or "none"
        raise CellocateError(f"Training needs at least two classes, and the data has {have}. Add another location.")
    if len(sizes) > MAX_CLASSES:
        raise CellocateError(
            f"The data has {len(sizes):,} classes ({some(list(sizes), 3)}); the limit is {MAX_CLASSES}. "
            "Check the location column, or merge classes."
        )
    if validation.folds < 2 or not 0 <= validation.seed < 2**31:
        raise CellocateError("Validation needs at least 2 folds, and a seed from 0 to 2,000,000,000.")
    if single := [f"{name} has 1" for name, size in sizes.items() if size < 2]:
        raise CellocateError(
            f"Each class needs at least 2 proteins, and better many more, but {some(single, 10)}. "
            "Merge or leave out such classes (--rename, --leave-out), or add proteins."
        )
    if validation.scheme == "given":
        given = [example.fold for example in dataset.examples]
        if "" in given or len(set(given)) < 2:
            raise CellocateError(
                f"Given folds need a fold= tag or a fold column for every protein, and two folds at least; "
                f"{counted(given.count(''), 'protein')} have none. Add them, or validate by families."
            )


def small_class_notes(sizes: Mapping[str, int], validation: Validation) -> list[str]:
    small = [f"{name} has {size}" for name, size in sizes.items() if size < validation.least_class_size]
    advice = "Their scores mean little: merge them or leave them out, add proteins, or use fewer folds."
    return [f"Fewer proteins than the {validation.folds} folds: {some(small, 10)}. {advice}"] if small else []


def assign_folds(validation: Validation, labels: Array, families: Array, given: Sequence[str]) -> Array:
    each_alone = np.arange(len(labels), dtype=np.int32)
    if validation.scheme == "jackknife":
        return each_alone
    if validation.scheme == "given":
        return np.unique(given, return_inverse=True)[1].astype(np.int32)
    if validation.scheme == "random":
        return grouped_folds(labels, each_alone, validation.folds, validation.seed)
    if (count := len(set(families))) < validation.folds:
        raise CellocateError(
            f"The proteins form only {counted(count, 'family', 'families')}, fewer than the {validation.folds} folds. "
            "Add unrelated proteins, use fewer folds, or choose random folds."
        )
    return grouped_folds(labels, families, validation.folds, validation.seed)
