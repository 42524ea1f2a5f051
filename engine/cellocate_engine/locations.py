"""The locations that Cellocate knows by name, and how each is shown."""

import re
import unicodedata
from collections.abc import Sequence

# Okabe and Ito's and Paul Tol's colour-blind-safe colours. Names for one compartment share a colour.
_COLOURS = {
    "Cytoplasm": "#0072B2",
    "Cytoplasmic membrane": "#E69F00",
    "Inner membrane": "#E69F00",
    "Cell membrane": "#E69F00",
    "Membrane": "#B8860B",
    "Periplasm": "#56B4E9",
    "Outer membrane": "#D55E00",
    "Cell wall": "#CC79A7",
    "Nucleus": "#6A4C9C",
    "Nucleoid": "#6A4C9C",
    "Mitochondrion": "#CC3311",
    "Plastid": "#999933",
    "Endoplasmic reticulum": "#88CCEE",
    "Golgi apparatus": "#EE99AA",
    "Lysosome/Vacuole": "#882255",
    "Peroxisome": "#DDCC33",
    "Fimbrium": "#997700",
    "Flagellum": "#994455",
    "Extracellular": "#009E73",
    "Secreted": "#009E73",
}
_SPARE_COLOURS = (
    "#4477AA", "#EE7733", "#44AA99", "#AA4499", "#CCBB44", "#66CCEE",
    "#CC6677", "#117733", "#777777", "#997700", "#8877DD",
)  # fmt: skip
KNOWN = tuple(_COLOURS)
HIT_COLOUR, MISS_COLOUR = "#0072B2", "#D55E00"

PSORTB_NAMES = {
    "Cytoplasm": "Cytoplasmic",
    "Cytoplasmic membrane": "CytoplasmicMembrane",
    "Inner membrane": "CytoplasmicMembrane",
    "Cell membrane": "CytoplasmicMembrane",
    "Periplasm": "Periplasmic",
    "Outer membrane": "OuterMembrane",
    "Cell wall": "Cellwall",
    "": "Unknown",
}


def spaced(name: str) -> str:
    return " ".join(name.replace("_", " ").split())


def spelling_key(name: str) -> str:
    """Equal for names that differ only in case, spaces, underscores, hyphens between words or a final stop."""
    return re.sub(r"[\s_]|(?<=\w)-(?=[^\W\d])", "", unicodedata.normalize("NFKC", name)).casefold().rstrip(".")


def in_display_order(classes: Sequence[str]) -> tuple[str, ...]:
    """Known locations from the inside of the cell outwards, then the user's own by name."""
    return tuple(sorted(classes, key=lambda name: (KNOWN.index(name) if name in KNOWN else len(KNOWN), name)))


def series_colour(number: int) -> str:
    return _SPARE_COLOURS[number % len(_SPARE_COLOURS)]


def colours(classes: Sequence[str]) -> list[str]:
    """A known location always has its own colour; other classes take spare ones in turn."""
    others = [name for name in classes if name not in _COLOURS]
    return [_COLOURS.get(name) or series_colour(3 + others.index(name)) for name in classes]
