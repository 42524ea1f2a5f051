"""Trains the built-in models through the ordinary training code. An interrupted run resumes from the cache.

python -m benchmarks.train_builtin_models DATA --db SWISSPROT [MODEL ...]"""

import argparse
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from benchmarks.training_sets import older_examples, prokaryote_set, recent_examples
from cellocate_engine.cli.console import Console
from cellocate_engine.dataset import Example
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.job import Job
from cellocate_engine.learning.folds import Validation
from cellocate_engine.learning.model import ENDING, Model, save_model
from cellocate_engine.learning.training import train
from cellocate_engine.library import BUILT_IN, OFFLINE, PAPERS
from cellocate_engine.search.profiles import Profiles
from cellocate_resources import MODELS

_PROKARYOTES = (
    "Labels by Yu et al. 2010 (PSORTb 3.0, PSORTdb; GPL-2+), Shen and Chou 2009 and 2010 (from Swiss-Prot), "
    "and Moreno et al. 2024 (DeepLocPro; from UniProt and PSORTdb). "
    "400 shuffled decoys are model-labelled as Cytoplasm; they are learned from and never scored."
)
_EUKARYOTES = "Labels by Thumuluri et al. 2022 (DeepLoc 2.0), from UniProt (CC BY 4.0)."
_APOPTOSIS = "Labels by Chen and Li 2007, from Swiss-Prot; the copy and the deep profiles of Yu et al. 2018."
_MPLOC = "Labels by Shen and Chou 2009 and 2010, from Swiss-Prot."
_MOSTLY_OLDER = (
    "Its score is mostly over long-known proteins of all prokaryotes; on newly studied ones, expect about {}."
)
_ABOUT = {
    "gram-negative": "For bacteria with two membranes.",
    "gram-positive": "For bacteria with one membrane. It never answers periplasm or outer membrane.",
    "archaea": "For archaea. It never answers periplasm or outer membrane.",
    "prokaryote": "For any or unknown prokaryotes, such as mycobacteria and metagenomes. It rules nothing out.",
    "eukaryote": "For animals, fungi, plants and protists.",
    "apoptosis-pssm": "Du et al.'s method, for apoptosis proteins with relatives in CL317. "
    "Given deep profiles, this name stands for apoptosis-pssm-deep.",
    "apoptosis-pssm-deep": "Du et al.'s method, for apoptosis proteins with relatives in CL317, on deep profiles. "
    "Their database is not stated and is taken to be nr.",
    "gram-positive-pssm": "Dehzangi et al.'s method and classes, for Gram-positive bacteria.",
    "gram-negative-pssm": "Dehzangi et al.'s method and classes, for Gram-negative bacteria.",
}


def _paper_model(name: str, papers: Path, database: str, job: Job) -> tuple[Model, str]:
    if name.startswith("apoptosis"):
        deep = Profiles(pssm=str(papers / "CL317-pssm.zip"), pssm_from="nr")
        profiles = deep if name.endswith("deep") else Profiles(database, "exact")
        return train(read_dataset(papers / "CL317.fasta"), "ctm-aeca-lda-svm", None, profiles, job), _APOPTOSIS
    stem = "Gpos-mPLoc" if "positive" in name else "Gneg-mPLoc"
    profiles = Profiles(pssm=str(papers / f"{stem}-pssm.zip"), pssm_from="swissprot")
    return train(read_dataset(papers / f"{stem}.fasta"), "rotation-forest", None, profiles, job), _MPLOC


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--db", default="", help="Swiss-Prot, for apoptosis-pssm")
    parser.add_argument("models", nargs="*", default=BUILT_IN)
    options = parser.parse_intermixed_args()
    job = Job(on_progress=Console().progress)

    @cache
    def older() -> list[Example]:
        return older_examples(options.data, job)

    for name in options.models:
        organism = name.removesuffix(OFFLINE)
        method, about = "language-model" if organism == name else "sequence", _ABOUT[organism]
        if name in PAPERS:
            model, credit = _paper_model(name, options.data / "papers", options.db, job)
        elif organism == "eukaryote":
            dataset = read_dataset(options.data / "eukaryotes/swissprot.fasta.gz")
            model, credit = train(dataset, method, Validation("families"), job=job), _EUKARYOTES
        else:
            dataset = prokaryote_set(name, older(), list(recent_examples(options.data)))
            model, credit = train(dataset, method, job=job), _PROKARYOTES
            about += " " + _MOSTLY_OLDER.format("three in four right" if organism == name else "two in three right")
        if organism != name:
            about += " It needs no download, and is less accurate than the one that does."
        card = replace(model.card, description=about, credit=credit)
        save_model(replace(model, name=name, card=card), MODELS / f"{name}{ENDING}")
        print(f"{name}: {model.facts()['Accuracy']} {model.facts()['Other scores']}", flush=True)


if __name__ == "__main__":
    main()
