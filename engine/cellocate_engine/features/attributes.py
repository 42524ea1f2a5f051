"""Amino-acid attributes for OSD and OSA: the paper's ten, any of AAindex, or the user's own."""

import re

import msgspec
import numpy as np

from cellocate_engine.errors import CellocateError
from cellocate_engine.formats.archive import require
from cellocate_engine.residues import ALPHABET

# Dehzangi et al. give names only; docs/methods.md says how sure each match is.
PAPER_ATTRIBUTES = {
    "1": ("surrounding residues", "PONP800108"),
    "2": ("polarity", "ZIMJ680103"),
    "3": ("RF chromatographic index", "ZIMJ680105"),
    "4": ("fluctuational displacement", "BHAR880101"),
    "5": ("solvent accessible reduction", "PONP800107"),
    "6": ("partition coefficient", "GARJ730101"),
    "7": (
        "rigidity",
        "-1.338 1.169 -0.204 -0.204 -1.511 -0.365 -0.365 -1.097 2.269 -1.741 "
        "-1.741 -1.822 -1.741 2.877 1.979 -1.511 -1.641 5.913 2.714 -1.641",
    ),
    "8": ("surrounding hydrophobicity", "MANP780101"),
    "9": (
        "contact-energy hydrophobicity",
        "5.33 4.18 3.71 3.59 7.93 3.87 3.65 4.48 5.1 8.83 8.47 2.95 8.95 9.03 3.87 4.09 4.49 7.66 5.89 7.63",
    ),
    "10": ("HPLC hydrophilicity", "PARJ860101"),
}


class Attribute(msgspec.Struct, frozen=True):
    name: str
    values: tuple[float, ...]  # in the order of ALPHABET

    def __post_init__(self) -> None:
        usable = len(self.values) == len(ALPHABET) and all(abs(value) < 1e9 for value in self.values)
        require(usable and np.std(self.values) > 1e-9, "an attribute needs 20 numbers that are not all equal")


def _values(text: str) -> tuple[float, ...]:
    if re.fullmatch(r"[A-Za-z]{4}\d{6}", text):
        from aaindex import aaindex1

        by_letter = aaindex1[text.upper()]["values"]
        return tuple(float(by_letter[letter]) for letter in ALPHABET)
    return tuple(map(float, re.split(r"[\s,;]+", text)))


def attribute(choice: str) -> Attribute:
    """From a number 1 to 10, an AAindex accession, or 20 values."""
    choice = choice.strip()
    try:
        if choice in PAPER_ATTRIBUTES:
            name, source = PAPER_ATTRIBUTES[choice]
            return Attribute(f"{choice} {name}", _values(source))
        return Attribute(choice.upper() if len(choice) == 10 else f"own ({choice[:14]}…)", _values(choice))
    except (ValueError, KeyError) as error:
        raise CellocateError(
            f"{choice[:40]!r} is not an attribute. Give a number from 1 to 10, an AAindex accession such as "
            f"KYTJ820101, or 20 numbers, not all equal, in the order {ALPHABET}."
        ) from error


DEFAULT_ATTRIBUTE = attribute("9")
