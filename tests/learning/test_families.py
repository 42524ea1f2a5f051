import random

import numpy as np
import pytest

from cellocate_engine import Job, find_families, read_dataset
from cellocate_engine.cache import clear_cache
from cellocate_engine.learning.folds import grouped_folds
from tests.helpers import mutated, random_protein


def test_relatives_are_joined_and_strangers_are_not():
    rng = random.Random(0)
    founders = [random_protein(rng, rng.randint(150, 400)) for _ in range(60)]
    families = find_families([mutated(rng, founder, share) for share in (0, 0.3, 0.55) for founder in founders])
    first, near, far = families.reshape(3, -1)
    assert len(set(first)) == 60 and (first == near).all() and (first == far).mean() > 0.95


def test_identity_and_coverage_are_adjustable():
    rng = random.Random(1)
    first = random_protein(rng, 300)
    sequences = [first, mutated(rng, first, 0.4), first[:110] + random_protein(rng, 190)]
    assert [len(set(find_families(sequences, *rule))) for rule in ((0.3, 0.5), (0.8, 0.5), (0.3, 0.3))] == [2, 3, 1]


def test_cl317_has_its_known_families_in_any_order_and_on_any_threads(data):
    sequences = read_dataset(data / "papers/CL317.fasta").sequences
    families = find_families(sequences, job=Job(threads=1))
    clear_cache()
    assert (find_families(sequences[::-1], job=Job(threads=4))[::-1] == families).all()
    assert 100 <= len(set(families)) <= 115


@pytest.mark.parametrize("seed", range(10))
def test_folds_keep_groups_whole_and_classes_balanced(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(150, size=400)
    labels = np.eye(3, dtype=bool)[rng.choice(3, 150, p=[0.6, 0.25, 0.15])[groups]]
    folds = grouped_folds(labels, groups, 5, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert np.ptp([labels[folds == fold].sum(axis=0) for fold in range(5)], axis=0).max() <= 3
