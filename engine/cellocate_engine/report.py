"""An evaluation as one HTML file that needs nothing else."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

import numpy as np

from cellocate_engine import locations
from cellocate_engine.citations import CITATIONS
from cellocate_engine.files import StrPath, write_text
from cellocate_engine.formats.tables import Table, cell_text
from cellocate_engine.learning.evaluation import Evaluation, Outcome
from cellocate_engine.learning.metrics import EXPLANATIONS, RESAMPLES

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2330; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: 1em 0 } th, td { border-bottom: 1px solid #d5dae1; padding: .25em .7em }
th, td:first-child { text-align: left } td { text-align: right } dt { font-weight: 600 } svg { max-width: 100% }
svg text { font-size: 13px }
"""
_SIDE = 300


def _table(table: Table) -> str:
    head = "".join(f'<th title="{escape(EXPLANATIONS.get(name, ""))}">{escape(name)}</th>' for name in table.headers)
    rows = ("".join(f"<td>{escape(cell_text(cell))}</td>" for cell in row) for row in zip(*table.columns, strict=True))
    return f"<table><tr>{head}</tr>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _roc_figure(evaluation: Evaluation) -> Iterator[str]:
    curves = evaluation.roc_curves()
    yield f'<svg role="img" viewBox="-55 -10 900 {max(_SIDE + 60, 20 * len(curves) + 20)}">'
    yield f'<path d="M0 0V{_SIDE}H{_SIDE}M0 {_SIDE}L{_SIDE} 0" fill="none" stroke="#98a0ab"/>'
    for tick in (0, 0.5, 1):
        yield f'<text x="{tick * _SIDE}" y="{_SIDE + 18}" text-anchor="middle">{tick}</text>'
        yield f'<text x="-6" y="{(1 - tick) * _SIDE + 4}" text-anchor="end">{tick}</text>'
    yield f'<text x="{_SIDE / 2}" y="{_SIDE + 40}" text-anchor="middle">False positive rate</text>'
    yield f'<text transform="rotate(-90)" x="{-_SIDE / 2}" y="-38" text-anchor="middle">True positive rate</text>'
    for number, (name, (false, true)) in enumerate(curves.items()):
        colour = locations.series_colour(number)
        points = " ".join(f"{x * _SIDE:.1f},{(1 - y) * _SIDE:.1f}" for x, y in zip(false, true, strict=True))
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield f'<rect x="{_SIDE + 20}" y="{20 * number + 4}" width="18" height="4" fill="{colour}"/>'
        yield f'<text x="{_SIDE + 44}" y="{20 * number + 10}">{escape(name)}</text>'
    yield "</svg>"


def _confusion_figure(evaluation: Evaluation, outcome: Outcome) -> Iterator[str]:
    counts, cell = np.array(outcome.scores.confusion), 46
    side = cell * len(counts)
    yield f'<svg role="img" width="{side + 320}" viewBox="-200 -25 {side + 320} {side + 150}">'
    yield '<text x="-8" y="-8" text-anchor="end" font-weight="600">Actual</text>'
    yield f'<text x="{side / 2}" y="-8" text-anchor="middle" font-weight="600">Predicted</text>'
    for row, name in enumerate(evaluation.classes):
        middle = (row + 0.5) * cell
        yield f'<text x="-8" y="{middle + 4}" text-anchor="end">{escape(name)}</text>'
        yield f'<text transform="translate({middle} {side + 14}) rotate(40)">{escape(name)}</text>'
        for column, count in enumerate(counts[row]):
            colour = locations.HIT_COLOUR if row == column else locations.MISS_COLOUR
            opacity = 0.03 + 0.6 * count / max(counts[row].sum(), 1)
            yield (
                f'<rect x="{column * cell}" y="{row * cell}" width="{cell - 2}" height="{cell - 2}" fill="{colour}" '
                f'opacity="{opacity:.2f}"/><text x="{(column + 0.5) * cell}" y="{middle + 4}" text-anchor="middle">'
                f"{count}</text>"
            )
    yield "</svg>"


def methods_paragraph(evaluation: Evaluation) -> tuple[str, list[str]]:
    """Text for a paper's methods section, and the works that it cites."""
    methods = list(dict.fromkeys(outcome.method for outcome in evaluation.outcomes))
    groups = {group for method in methods for group in method.features}
    record = evaluation.record
    used = {
        "du": ("CTM, PTM and AECA features follow Du et al. (2020).", groups & {"ptm", "ctm", "aeca"}),
        "dehzangi": (
            "OSD, OSA, PSSM-SC and PSSM-AC features follow Dehzangi et al. (2015).",
            groups & {"osd", "osa", "pssm-sc", "pssm-ac"},
        ),
        "esm": (
            "Embeddings were pooled from the frozen ESM-2 model (Lin et al. 2023).",
            any(m.needs_weights for m in methods),
        ),
        "psiblast": (
            f"PSI-BLAST profiles (Altschul et al. 1997): {record.settings.get('Profiles')}.",
            record.profiles,
        ),
        "diamond": (
            "Hits were shortlisted with DIAMOND (Buchfink et al. 2021).",
            "DIAMOND" in record.versions,
        ),
        "rotation": (
            "Rotation Forest follows Rodriguez et al. (2006).",
            any(method.classifier == "rotation-forest" for method in methods),
        ),
        "sklearn": ("Fitting used scikit-learn (Pedregosa et al. 2011).", True),
    }
    cited = {key: sentence for key, (sentence, applies) in used.items() if applies}
    text = (
        f"Subcellular location ({len(evaluation.classes)} classes) was predicted with Cellocate "
        f"{record.versions.get('Cellocate')} using: {'; '.join(method.recipe for method in methods)}. "
        f"{' '.join(cited.values())} Accuracy was measured on {len(evaluation.examples):,} proteins in "
        f"{len(np.unique(evaluation.families)):,} families by {evaluation.validation}, with seed "
        f"{evaluation.validation.seed}. Scaling, dimension reduction, tuning, calibration and thresholds were fitted "
        f"on each training set alone. Intervals are 95% percentile intervals from {RESAMPLES:,} bootstrap "
        f"resamples of whole families. {evaluation.remark(evaluation.best)}"
    )
    return text.strip(), [CITATIONS[key] for key in cited]


def _page(evaluation: Evaluation) -> Iterator[str]:
    title, best = escape(evaluation.title), evaluation.best
    yield f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>'
    yield f"<h1>{title}</h1><p><b>{escape(best.name)}</b>: {escape(evaluation.headline(best))} "
    yield f"{escape(evaluation.remark(best))}</p>"
    yield f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in evaluation.notes)}</ul>"
    yield _table(evaluation.summary_table())
    yield "<h2>ROC curves, averaged over classes</h2>"
    yield from _roc_figure(evaluation)
    for outcome in evaluation.outcomes:
        yield f"<h2>{escape(outcome.name)}</h2>"
        yield from _confusion_figure(evaluation, outcome)
        yield _table(evaluation.class_table(outcome))
    paragraph, cited = methods_paragraph(evaluation)
    yield f"<h2>Methods</h2><p>{escape(paragraph)}</p><ol>{''.join(f'<li>{escape(work)}</li>' for work in cited)}</ol>"
    # A report is for sharing, so it names the input files without their folders.
    about = evaluation.record.about | {"Input": ", ".join(Path(path).name for path in evaluation.record.inputs)}
    yield "<h2>Settings and versions</h2><dl>"
    yield from (f"<dt>{escape(name)}</dt><dd>{escape(value)}</dd>" for name, value in about.items())
    yield "</dl></html>\n"


def write_report(evaluation: Evaluation, path: StrPath) -> None:
    write_text(Path(path), _page(evaluation), evaluation.record.inputs)
