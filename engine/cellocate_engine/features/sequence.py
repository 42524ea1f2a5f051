"""Sorting signals read from the sequence alone. A whole batch is computed at once, in integers where
sums run across proteins, so that a protein's values do not depend on its neighbours."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from cellocate_engine.residues import ALPHABET, HYDROPATHY, UNKNOWN, Array, encode

Block = tuple[str, Array]

_HEAD, _TAIL = 100, 60
_HEAD_WINDOWS = ((1, 8), (1, 20), (8, 22), (20, 40), (1, 60), (40, 100))
_TAIL_WINDOWS = (4, 12, 30, 60)
_CLASSES = ("AG", "ILVM", "FWY", "ST", "KR", "DE", "NQH", "P", "C")


def _table(letters: str) -> Array:
    return np.array([letter in letters for letter in ALPHABET + "X"], np.int64)


_CLASS_OF = np.array([next((i for i, c in enumerate(_CLASSES) if x in c), len(_CLASSES)) for x in ALPHABET + "X"])
_CHARGE = _table("KR") - _table("DE")
# How well a residue suits the places -1 and -3 of a signal peptidase I site (von Heijne's rule).
_MINUS_ONE = 3 * _table("A") + 2 * _table("GS") + _table("CTQ")
_MINUS_THREE = 3 * _table("A") + 2 * _table("VS") + _table("GCTIL")

# Each is sought in the first 60 residues, the last 60, or everywhere.
_HEAD_MOTIFS = {
    "lipobox": r"^.{8,36}[LVIFM][ASTVIG][GAS]C",
    "early_cysteine": r"^[^C]{12,35}(?<=[^DEKR]{7})C",
    "twin_arginine": r"^.{1,35}[STDGN]RR.[FLAGVIM][LIVMFA]",
    "pilin": r"^.{2,30}[GAS][FMLIVY][TS][LIVF][LIVMF]E",
    "archaellin": r"^.{1,20}[KRDE][GAS][ALIFQMVED][ILMVTAS][^DEKR]{10}",
    "ysirk": r"[YF][SA][IL]RK",
    "myristoyl": r"^MG[^EDRKHPFYW]..[STAGCN]",
    "pts2": r"^.{1,35}[RK][LVIQ].{5}[HQ][LAF]",
    "starts_with_met": r"^M",
    "met_ala": r"^MA",
}
_TAIL_MOTIFS = {
    "sortase": r"[LINY][PA].[TAS][GNA].{3,14}[^DEKR]{12}.{0,10}[KR].{0,10}$",
    "lpxtg": r"LP.TG",
    "archaeosortase": r"P[GE][FP].{0,6}[^DEKR]{12}.{0,10}$",
    "barrel_end": r"[LIVFYMA].[LIVFYMA].[YFLVWIM].[FWY]$",
    "kdel": r"[KRHQSA][DENQ]EL$",
    "dilysine": r"K.?K..$",
    "pts1": r"[SACP][KRHN][LMI]$",
    "caax": r"C[^DENQ][LIVMFTSA].$|CC.{0,2}$|C.C$",
}
_COUNTED_MOTIFS = {
    "sequon": r"N[^P][ST]",
    "basic_cluster": r"K[KR].[KR]",
    "zinc_finger": r"C.{2,4}C.{12}H.{3,5}H",
    "cxxc": r"C..C",
    "cxxch": r"C..CH",
    "rtx": r"GG.G.D",
    "p_loop": r"G....GK[ST]",
}


def _shares(groups: Array, codes: Array, kinds: int, count: int, sizes: Array | int) -> Array:
    counts = np.bincount((groups * kinds + codes).ravel(), minlength=count * kinds).reshape(count, kinds)
    shares: Array = np.sqrt(counts / sizes)  # the root evens out the noise of rare and common residues
    return shares


def _moving_sums(values: Array, width: int) -> Array:
    """Along the last axis: the sum of `width` values from each place on, with zeros past the end."""
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + width + 1), np.int64)
    np.cumsum(values, axis=-1, out=totals[..., 1 : values.shape[-1] + 1])
    totals[..., values.shape[-1] + 1 :] = totals[..., values.shape[-1], None]
    return totals[..., width:-1] - totals[..., : values.shape[-1]]


def _whole_protein(sequences: Sequence[str]) -> Iterator[Block]:
    gap = 24  # longer than any window, so that none from one protein reaches the next
    codes = encode("".join(sequence + "X" * gap for sequence in sequences))
    count = len(sequences)
    lengths = np.array([len(sequence) for sequence in sequences])
    starts = np.r_[0, np.cumsum(lengths + gap)[:-1]]
    owner = np.repeat(np.arange(count), lengths + gap)
    sizes = lengths[:, None]
    places = np.arange(len(codes)) - starts[owner]
    in_protein = places < lengths[owner]  # a window that starts in a gap would reach the next protein

    def share(flags: Array) -> Array:
        result: Array = np.sqrt(np.add.reduceat(flags, starts, dtype=np.int64) / lengths)
        return result

    yield "log_length", np.log(sizes)
    composition = _shares(owner, codes, UNKNOWN + 1, count, sizes)[:, :UNKNOWN]
    yield "composition", composition
    yield (
        "mean",
        np.column_stack([(composition**2 * scale[:UNKNOWN]).sum(1) for scale in (HYDROPATHY, _CHARGE)]),
    )
    classes, kinds = _CLASS_OF[codes], len(_CLASSES) + 1
    for lag in (1, 2):
        pairs = _shares(owner[lag:], classes[:-lag] * kinds + classes[lag:], kinds**2, count, sizes)
        yield f"class_pairs_lag{lag}", pairs.reshape(count, kinds, kinds)[:, :-1, :-1].reshape(count, -1)

    hydropathy = HYDROPATHY[codes]
    # Alternation marks a beta strand, a period of 3.6 a helix.
    lagged = [np.add.reduceat(hydropathy[:-lag] * hydropathy[lag:], starts) / lengths for lag in (1, 2, 3, 4, 7)]
    yield "hydropathy_lag", np.column_stack(lagged)
    helices = _moving_sums(hydropathy, 19) * in_protein
    past_signal = helices * (places >= 35)
    for name, track in (("helix", helices), ("inner_helix", past_signal)):
        levels = [share(track > 19 * level) for level in (10, 16, 22)]
        yield name, np.column_stack([np.maximum.reduceat(track, starts), *levels])
    crossing = past_signal > 19 * 16
    helix_count = np.add.reduceat(crossing & (np.roll(_moving_sums(crossing, 12), 12) == 0), starts, dtype=int)
    yield "helix_count", np.column_stack([np.log1p(helix_count), helix_count == 0, helix_count == 1])
    for name, letters, width in (
        ("basic", "KR", 7),
        ("long_basic", "KR", 20),
        ("acidic", "DE", 20),
        ("disordered", "PESQKG", 24),
        ("ser_thr", "ST", 20),
        ("uncharged", "ACFGILMPSTVWY", 20),
    ):
        track = _moving_sums(_table(letters)[codes], width) * in_protein
        yield f"{name}_run", np.column_stack([np.maximum.reduceat(track, starts), share(track > 0.7 * width)])


def _strongest_stretch(codes: Array, width: int, within: int) -> tuple[Array, Array]:
    sums = _moving_sums(HYDROPATHY[codes], width)[:, :within]
    return sums.max(axis=1), sums.argmax(axis=1)


def _ends(sequences: Sequence[str]) -> Iterator[Block]:
    count = len(sequences)
    head = encode("".join(sequence[:_HEAD].ljust(_HEAD, "X") for sequence in sequences)).reshape(count, -1)
    tail = encode("".join(sequence[: -_TAIL - 1 : -1].ljust(_TAIL, "X") for sequence in sequences)).reshape(count, -1)
    rows = np.arange(count)[:, None]
    windows = {f"first_{start + 1}_to_{end}": head[:, start:end] for start, end in _HEAD_WINDOWS}
    for name, window in (windows | {f"last_{size}": tail[:, :size] for size in _TAIL_WINDOWS}).items():
        yield name, _shares(rows, window, UNKNOWN + 1, count, window.shape[1])[:, :UNKNOWN]
    for name, end, span in (("head", head, 60), ("tail", tail, 40)):
        for scale_name, scale in (("hydropathy", HYDROPATHY), ("charge", _CHARGE)):
            yield f"{name}_{scale_name}", _moving_sums(scale[end], 8)[:, :span:4]
        for width, within in ((8, 25), (12, 25), (19, 40)):
            yield f"{name}_stretch_{width}", np.column_stack(_strongest_stretch(end, width, within))

    # A signal peptide: a positive start, a hydrophobic core, then a polar stretch with a cleavage site.
    strength, core = _strongest_stretch(head, 10, 28)
    present = np.clip(strength / 100 - 1, 0, 1)[:, None]
    places = np.arange(_HEAD)
    before, after = places < core[:, None], head[rows, core[:, None] + 10 + np.arange(24)]
    sites = _MINUS_THREE[after[:, :12]] + _MINUS_ONE[after[:, 2:14]] - 2 * _table("P")[after[:, 1:13]]
    cues = [(_CHARGE[head] * before).sum(1), _CHARGE[after[:, :15]].sum(1), sites.max(1), sites.argmax(1)]
    yield "signal", present * np.column_stack([np.ones(count), *cues])
    yield "after_core", present * _moving_sums(HYDROPATHY[after], 4)[:, ::4]
    for name, window in (("core", head[rows, core[:, None] + np.arange(10)]), ("cleavage", after[:, :10])):
        yield (
            f"{name}_classes",
            present * _shares(rows, _CLASS_OF[window], len(_CLASSES) + 1, count, 10)[:, :-1],
        )
    # Mitochondrial presequences are amphipathic helices without acidic residues.
    turn = np.exp(1j * np.radians(100) * np.arange(18))
    moments = [np.abs((HYDROPATHY[head[:, start : start + 18]] * turn).sum(1)) for start in range(0, 20, 3)]
    first_acid = np.where((_CHARGE[head] < 0), places, _HEAD).min(axis=1)
    yield "presequence", np.column_stack([np.max(moments, axis=0), np.log1p(first_acid)])


def _motifs(sequences: Sequence[str]) -> Iterator[Block]:
    for motifs, parts in (
        (_HEAD_MOTIFS, [sequence[:60] for sequence in sequences]),
        (_TAIL_MOTIFS, [sequence[-60:] for sequence in sequences]),
    ):
        for name, pattern in motifs.items():
            yield name, np.array([[match is not None] for match in map(re.compile(pattern).search, parts)])
    for name, pattern in _COUNTED_MOTIFS.items():
        yield name, np.log1p([[len(found)] for found in map(re.compile(pattern).findall, sequences)])


def _blocks(sequences: Sequence[str]) -> list[Block]:
    return [*_whole_protein(sequences), *_ends(sequences), *_motifs(sequences)]


def sequence_features(sequences: Sequence[str]) -> Array:
    return np.hstack([values for _, values in _blocks(sequences)], dtype=np.float32)


@cache
def sequence_feature_names() -> list[str]:
    names = []
    for name, values in _blocks([ALPHABET]):
        parts = ALPHABET if values.shape[1] == len(ALPHABET) else range(1, values.shape[1] + 1)
        names += [f"{name}_{part}" for part in parts] if values.shape[1] > 1 else [name]
    return names
