"""Each vectorised feature against its formula, written out as plain loops."""

import math
import random

import numpy as np
import pytest

from cellocate_engine import CellocateError
from cellocate_engine.features import divergence, segments
from cellocate_engine.features.attributes import PAPER_ATTRIBUTES, attribute
from cellocate_engine.features.sequence import sequence_feature_names, sequence_features
from cellocate_engine.learning.methods import PRESETS
from cellocate_engine.residues import ALPHABET, encode
from tests.helpers import OMPA, THIO, random_protein


@pytest.fixture(params=[10, 11, 23, 64, 157])
def scores(request):
    return np.random.default_rng(request.param).integers(-8, 9, (request.param, 20)).astype(np.int8)


def sigmoid(scores):
    return [[1 / (1 + math.exp(-int(value))) for value in row] for row in scores]


def test_transitions_count_adjacent_pairs():
    counts = divergence.transition_counts(encode("W" * 13 + "CXA"))
    w, c = ALPHABET.index("W"), ALPHABET.index("C")
    assert (counts[w, w], counts[w, c], counts.sum()) == (12, 1, 13)
    values = divergence.transitions(encode("W" * 13 + "C"))
    assert values[w] == 13
    assert values[20 + w] == pytest.approx(-(12 / 13 * math.log(12 / 13) + 1 / 13 * math.log(1 / 13)))


def test_the_consensus_takes_the_first_of_a_tie():
    assert divergence.consensus(np.array([[0, 5, 5] + [0] * 17])).tolist() == [1]


def test_aeca(scores):
    columns = [[value / sum(column) for value in column] for column in zip(*sigmoid(scores), strict=True)]
    expected = [
        sum((p - q) * math.log(p / q) for p, q in zip(columns[i], columns[j], strict=True)) / 2
        for i in range(20)
        for j in range(i + 1, 20)
    ]
    assert divergence.aeca(scores) == pytest.approx(expected)


def parts(scores, percents):
    values = np.array(attribute("9").values)
    track = [(values[row.argmax()] - values.mean()) / values.std() for row in scores]
    sizes = [max(len(track) * percent // 100, 1) for percent in percents]
    return [track, *(track[:size] for size in sizes), *(track[-size:] for size in sizes)]


def test_osd(scores):
    expected = [sum(part) / len(part) for part in parts(scores, range(5, 80, 5))]
    assert segments.osd(scores, attribute("9").values) == pytest.approx(expected)


def test_osa(scores):
    expected = [
        sum(part[j] * part[j + lag] for j in range(len(part) - lag)) / max(len(part) - lag, 1)
        for part in parts(scores, range(10, 80, 10))
        for lag in range(1, 11)
    ]
    assert segments.osa(scores, attribute("9").values) == pytest.approx(expected)


def test_composition_and_autocovariance(scores):
    columns = list(zip(*sigmoid(scores), strict=True))
    means = [sum(column) / len(column) for column in columns]
    expected = [
        sum((c[j] - mean) * (c[j + lag] - mean) for j in range(len(c) - lag)) / max(len(c) - lag, 1)
        for lag in range(1, 11)
        for c, mean in zip(columns, means, strict=True)
    ]
    assert segments.semi_composition(scores) == pytest.approx(means)
    assert segments.autocovariance(scores) == pytest.approx(expected)


@pytest.mark.parametrize(("method", "width"), [("ctm-aeca-lda-svm", 230), ("rotation-forest", 401)])
def test_the_papers_feature_counts(scores, method, width):
    blocks = PRESETS[method].blocks
    assert sum(block.values([], [scores], []).shape[1] for block in blocks) == width
    assert len({name for block in blocks for name in block.names()}) == width


def test_the_ten_attributes_are_the_published_values(data):
    _, *rows = (line.split("\t") for line in (data / "papers/attributes.tsv").read_text().splitlines())
    assert {row[0]: tuple(map(float, row[4:])) for row in rows} == {n: attribute(n).values for n in PAPER_ATTRIBUTES}


def test_any_aaindex_scale_or_twenty_values():
    assert attribute("kytj820101").values[:2] == (1.8, -4.5)
    assert attribute(", ".join(map(str, range(20)))).values[19] == 19
    for wrong in ("11", "ABCD000000", "1 2 3", "1 " * 20, "nan " * 19 + "1"):
        with pytest.raises(CellocateError, match="not an attribute"):
            attribute(wrong)


@pytest.mark.parametrize("seed", range(8))
def test_sequence_features_do_not_depend_on_the_batch(seed):
    rng = random.Random(seed)
    sequences = [random_protein(rng, rng.choice([10, 19, 60, 101, 400]), ALPHABET + "XLLL") for _ in range(12)]
    together = sequence_features(sequences)
    assert np.isfinite(together).all() and together.shape[1] == len(set(sequence_feature_names()))
    assert (together == np.vstack([sequence_features([sequence]) for sequence in sequences])).all()


def test_sequence_features_see_sorting_signals():
    helix = THIO + "LLIVLALFVILLAVILFLIV" + THIO
    rows = [
        dict(zip(sequence_feature_names(), row, strict=True))
        for row in sequence_features([THIO, OMPA, helix, THIO + "KDEL"])
    ]
    assert rows[1]["signal_1"] > 0.9 > rows[0]["signal_1"]
    assert (rows[0]["helix_count_2"], rows[2]["helix_count_3"]) == (1, 1)
    assert (rows[0]["kdel"], rows[3]["kdel"]) == (0, 1)
