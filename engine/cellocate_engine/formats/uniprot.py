"""Compartments from the text of UniProt's "Subcellular location [CC]" column."""

import re

MARK = "SUBCELLULAR LOCATION:"

# By the start of a term; the first that fits wins.
_COMPARTMENTS = {
    "secreted, cell wall": "Cell wall",
    "secreted": "Extracellular",
    "cell inner membrane": "Cytoplasmic membrane",
    "cell outer membrane": "Outer membrane",
    "(apical|basolateral|basal|lateral|apicolateral) cell membrane": "Cell membrane",
    "(bacterial|archaeal|periplasmic) flagellum": "Flagellum",
    "nucleus|chromosome": "Nucleus",
    "mitochondrion": "Mitochondrion",
    "plastid": "Plastid",
    "((rough|smooth) )?(endo|sarco)plasmic reticulum(?!-)|microsome": "Endoplasmic reticulum",
    "golgi apparatus": "Golgi apparatus",
    "lysosome|vacuole": "Lysosome/Vacuole",
    "peroxisome|glyoxysome|glycosome": "Peroxisome",
    "((early|late|recycling) )?endosome": "Endosome",
    "cytoplasmic vesicle": "Cytoplasmic vesicle",
    "forespore": "Forespore",
}


def _compartment(term: str) -> str:
    for pattern, name in _COMPARTMENTS.items():
        if re.match(rf"(?:{pattern})\b", term, re.IGNORECASE):
            return name
    return term.partition(",")[0].strip()


def compartments(text: str) -> list[str]:
    """Those of the protein itself; of its first isoform or chain where it has none of its own."""
    own: list[str] = []
    of_parts: list[list[str]] = []
    for block in re.sub(r"\{[^{}]*\}|\((?:By similarity|Probable|Potential)\)", "", text).split(MARK):
        part, _, statements = block.partition("Note=")[0].rpartition(":")
        terms = [term for statement in statements.split(".") if (term := statement.partition(";")[0].strip())]
        if not part:
            own += terms
        elif terms:
            of_parts.append(terms)
    return list(dict.fromkeys(map(_compartment, own or next(iter(of_parts), []))))
