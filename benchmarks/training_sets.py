"""The built-in models' training sets, put together from the data folder."""

import re
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.common import PROKARYOTES
from cellocate_engine.dataset import Dataset, Example
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.formats.proteins import Protein
from cellocate_engine.job import Job
from cellocate_engine.learning.families import find_families
from cellocate_engine.library import OFFLINE

GROUP_OF_MODEL = {"gram-negative": "negative", "gram-positive": "positive", "archaea": "archaea", "prokaryote": ""}

_MPLOC_NAMES = {
    "Inner membrane": "Cytoplasmic membrane",
    "Cell membrane": "Cytoplasmic membrane",
    "Nucleoid": "Cytoplasm",
    "Fimbrium": "Extracellular",
    "Flagellum": "Extracellular",
}
_DECOYS = 400
_RECENT_WEIGHT = 3
_OWN_GROUP_FOCUS, _OTHER_GROUP_FOCUS = 1.5, 0.5


def group(example: Example) -> str:
    """Of a protein from the recent set; the older sets do not say."""
    match = re.search(r"group=(\w+)", example.protein.description)
    return match[1] if match else ""


def recent_examples(data: Path) -> tuple[Example, ...]:
    return read_dataset(data / "prokaryotes/recent.fasta").examples


def older_examples(data: Path, job: Job) -> list[Example]:
    """Both mPLoc sets and one of each close family in PSORTb's, without copies of recent proteins, and decoys."""
    mploc = read_dataset([data / "papers/Gpos-mPLoc.fasta", data / "papers/Gneg-mPLoc.fasta"]).relabelled(_MPLOC_NAMES)
    examples = [*mploc.examples, *read_dataset(data / PROKARYOTES).examples]
    families = find_families([example.protein.sequence for example in examples], 0.45, 0.7, job)
    sequences = {example.protein.sequence for example in recent_examples(data)}
    represented, kept = set(), []
    for number, (example, family) in enumerate(zip(examples, families, strict=True)):
        kind = (family, frozenset(example.labels))
        if example.protein.sequence not in sequences and (number < len(mploc.examples) or kind not in represented):
            kept.append(example)
            sequences.add(example.protein.sequence)
            represented.add(kind)
    return [*kept, *_decoys(kept)]


def _decoys(examples: list[Example]) -> list[Example]:
    """Nearly all short proteins in these sets are secreted toxins, but a proteome's are mostly not.
    Shuffled pieces of cytoplasmic proteins teach that short and unfamiliar does not mean exported."""
    random = np.random.default_rng(0)
    pool = [e.protein.sequence for e in examples if e.labels == ("Cytoplasm",) and len(e.protein.sequence) > 150]
    decoys = []
    for number in random.choice(len(pool), _DECOYS, replace=False):
        length = int(np.exp(random.uniform(np.log(12), np.log(150))))
        sequence = "M" + "".join(random.permutation(list(pool[number]))[:length])
        decoys.append(Example(Protein(f"decoy_{number}", "", sequence), ("Cytoplasm",), decoy=True))
    return decoys


def prokaryote_set(model: str, older: list[Example], recent: list[Example]) -> Dataset:
    own = GROUP_OF_MODEL[model.removesuffix(OFFLINE)]
    # An offline model does far better on older proteins than on recent ones; full focus would make it too modest.
    level = 0.6 if model.endswith(OFFLINE) else 1
    focused = [
        replace(
            e, weight=_RECENT_WEIGHT, focus=level * (_OWN_GROUP_FOCUS if own in ("", group(e)) else _OTHER_GROUP_FOCUS)
        )
        for e in recent
    ]
    dataset = Dataset((*older, *focused), ("PSORTb 3", "Gpos- and Gneg-mPLoc", "part of DeepLocPro's set"))
    if own in ("positive", "archaea"):
        return dataset.relabelled({"Outer membrane": None, "Periplasm": None})
    return dataset
