import random

import pytest

from tests import fuzz


@pytest.mark.parametrize("reader", fuzz.READERS)
def test_changed_files_are_read_or_refused(reader, tmp_path):
    rng = random.Random(0)
    assert {fuzz.is_read(reader, fuzz.variant(rng, reader), tmp_path) for _ in range(150)} == {True, False}


@pytest.mark.parametrize("path", sorted(fuzz.FINDINGS.glob("*")), ids=lambda path: path.name)
def test_what_the_fuzzer_found(path, tmp_path):
    """A name that ends in -read is of a file that must be read; the others must be refused."""
    assert fuzz.is_read(path.name.partition("-")[0], path.read_bytes(), tmp_path) == path.name.endswith("-read")
