"""File names for the user's IDs and classes."""

import re
import unicodedata
from collections.abc import Iterable

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def file_names(names: Iterable[str]) -> list[str]:
    """Names that every system accepts, distinct even where case and accents' encoding are ignored."""
    taken: dict[str, int] = {}
    result = []
    for name in names:
        stem = re.sub(r"[^\w.+-]|^[.-]|\.$", "_", unicodedata.normalize("NFC", name)) or "_"
        stem = stem.encode()[:120].decode(errors="ignore")
        stem = unique = f"_{stem}" if _RESERVED.match(stem) else stem
        while unique.casefold() in taken:
            taken[stem.casefold()] += 1
            unique = f"{stem}_{taken[stem.casefold()]}"
        taken[unique.casefold()] = 1
        result.append(unique)
    return result
