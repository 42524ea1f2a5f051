"""Labelled proteins, and what to know about them before training."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

import msgspec
import numpy as np

from cellocate_engine import locations
from cellocate_engine.errors import CellocateError, some
from cellocate_engine.formats.proteins import Protein
from cellocate_engine.formats.tables import Table
from cellocate_engine.residues import Array


class Example(msgspec.Struct, frozen=True, gc=False, array_like=True):
    protein: Protein
    labels: tuple[str, ...]
    fold: str = ""
    weight: float = 1.0
    focus: float = 0.0  # how much more like the proteins to be predicted it is than the rest
    decoy: bool = False  # made up to be learned from, and never scored


def label_matrix(examples: Iterable[Example], classes: tuple[str, ...]) -> Array:
    return np.array([[name in example.labels for name in classes] for example in examples], bool)


@dataclass(frozen=True)
class Dataset:
    examples: tuple[Example, ...]
    inputs: tuple[str, ...] = ()
    left_out: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # IDs by reason
    changes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return some([Path(path).name for path in self.inputs], 3)

    @property
    def sequences(self) -> list[str]:
        return [example.protein.sequence for example in self.examples]

    @property
    def class_sizes(self) -> dict[str, int]:
        sizes = Counter(label for example in self.examples for label in example.labels)
        return {name: sizes[name] for name in locations.in_display_order(list(sizes))}

    def relabelled(self, new_names: Mapping[str, str | None], where_present: bool = False) -> "Dataset":
        """Renames classes. Two that get one name are merged; one that gets None is left out."""
        by_key = {locations.spelling_key(name): name for name in self.class_sizes}
        renames: dict[str, str | None] = {name: name for name in by_key.values()}
        changes = list(self.changes)
        spellings = dict(by_key)
        for old, new in new_names.items():
            if (name := by_key.get(locations.spelling_key(old))) is None:
                if where_present:
                    continue
                raise CellocateError(f"There is no class {old!r}. The classes are: {', '.join(renames)}.")
            if new and spellings.get(locations.spelling_key(new)) == name:
                del spellings[locations.spelling_key(new)]  # a change of case alone
            renames[name] = new and spellings.setdefault(locations.spelling_key(new), locations.spaced(new))
            changes.append(f"{name} counts as {renames[name]}." if new else f"{name} is left out.")
        examples = tuple(
            msgspec.structs.replace(example, labels=labels)
            for example in self.examples
            if (labels := tuple(dict.fromkeys(filter(None, map(renames.get, example.labels)))))
        )
        return replace(self, examples=examples, changes=tuple(changes))

    def findings(self) -> dict[str, tuple[str, ...]]:
        """IDs by what a user should know about them."""
        copies = defaultdict(list)
        for example in self.examples:
            copies[example.protein.sequence].append(example)
        found = defaultdict(list)
        for group in copies.values():
            if len(group) > 1:
                agree = len({frozenset(example.labels) for example in group}) == 1
                kind = "Sequences given more than once" if agree else "Sequences under conflicting labels"
                found[f"{kind} (kept)"].append(" = ".join(example.protein.id for example in group))
        left_out = {f"{reason} (left out)": ids for reason, ids in self.left_out.items()}
        return left_out | {kind: tuple(ids) for kind, ids in found.items()}

    def notes(self) -> list[str]:
        listed = [f"{kind}: {len(ids):,} ({some(ids, 3)})." for kind, ids in self.findings().items()]
        return [*self.changes, *listed]

    def findings_table(self) -> Table:
        rows = [(kind, name) for kind, ids in self.findings().items() for name in ids]
        return Table.from_rows(("finding", "id"), rows)

    def class_table(self, families: Array | None = None) -> Table:
        rows = []
        for name in self.class_sizes:
            members = [index for index, example in enumerate(self.examples) if name in example.labels]
            lengths = [len(self.examples[index].protein.sequence) for index in members]
            spread = (min(lengths), int(median(lengths)), max(lengths))
            rows.append((name, len(members), math.nan if families is None else len(set(families[members])), *spread))
        return Table.from_rows(("class", "proteins", "families", "shortest", "median length", "longest"), rows)
