"""Each feature's time through the Python API, the command line and the window, and the window's longest stall."""

import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.common import (
    CELLOCATE,
    ECOLI,
    PROKARYOTES,
    empty_cache,
    print_header,
    print_row,
    run_parts,
    sample,
    timed,
    timed_command,
    write_fasta,
)
from cellocate_engine import recent
from cellocate_engine.cache import clear_cache
from cellocate_engine.exports import write_features
from cellocate_engine.formats.labels import read_dataset
from cellocate_engine.formats.proteins import Protein, read_proteins
from cellocate_engine.formats.tables import write_table
from cellocate_engine.learning.families import find_families
from cellocate_engine.learning.model import save_model
from cellocate_engine.learning.training import train
from cellocate_engine.predicting import predict
from cellocate_gui import app
from cellocate_gui.tasks import Task
from cellocate_gui.widgets import dialogs
from cellocate_gui.window import MainWindow
from cellocate_resources import EXAMPLE

OFFLINE = "gram-negative-offline"


def _proteins(options: Namespace, folder: Path, count: int) -> Path:
    """E. coli's, each made distinct by a few random residues so that none is computed for another."""
    random, pool = np.random.default_rng(0), sample(options.data / ECOLI, count, 5)
    tags = random.choice(list("ADEGKLSTV"), (count, 6))
    proteins = (
        Protein(
            f"{pool[i % len(pool)].id}_{i}",
            pool[i % len(pool)].description,
            pool[i % len(pool)].sequence + "".join(tag),
        )
        for i, tag in enumerate(tags)
    )
    return write_fasta(folder / f"{count}.fasta", proteins)


def start(_: Namespace) -> None:
    def window() -> None:
        code = (
            "import os; from PySide6.QtCore import QTimer; from cellocate_gui import launch, window\n"
            "window.MainWindow.paintEvent = lambda *_: QTimer.singleShot(0, lambda: os._exit(0)); launch.main()"
        )
        subprocess.run([sys.executable, "-c", code], check=True)

    print_header("Median of 5", "seconds")
    print_row("cellocate --help", f"{np.median([timed_command([*CELLOCATE, '--help'])[0] for _ in range(5)]):.2f}")
    print_row("the window, painted", f"{np.median([timed(window)[1] for _ in range(5)]):.2f}")


def engine(options: Namespace) -> None:
    print_header("Read, predict, write CSV", "proteins", "Python API, s", "command line, s", "command line, GB")
    for model, count in (("gram-negative", 1), *((OFFLINE, count) for count in (1, 5000, 50_000, 100_000))):
        with empty_cache() as folder:
            source, target = _proteins(options, folder, count), folder / "out.csv"
            seconds, memory = timed_command([*CELLOCATE, "predict", source, "--model", model, "-o", target])
            clear_cache()
            api = timed(lambda: write_table(predict(read_proteins(source), model).table(), target))[1]  # noqa: B023
        print_row(model, f"{count:,}", f"{api:.2f}", f"{seconds:.2f}", f"{memory:.2f}")


def training(options: Namespace) -> None:
    """Families are found once beforehand; the window shows them before Train is pressed."""
    print_header("5,000 proteins, sequence method", "Python API, s", "command line, s")
    with empty_cache() as folder:
        source = write_fasta(folder / "set.fasta", sample(options.data / PROKARYOTES, 5000, 5))
        find_families(read_dataset(source).sequences)
        for name, target, call in (
            (
                "features",
                folder / "f.csv",
                lambda to: write_features(read_dataset(source).examples, "sequence", to),
            ),
            ("train", folder / "m.cellocate", lambda path: save_model(train(read_dataset(source), "sequence"), path)),
        ):
            seconds, _ = timed_command([*CELLOCATE, name, source, "--method", "sequence", "-o", target])
            print_row(name, f"{timed(partial(call, target))[1]:.1f}", f"{seconds:.1f}")


def _watch(action: Callable[[], object]) -> str:
    """Seconds until all work has ended, and the longest time in ms that the window did not answer."""
    ticks, loop, timer = [time.perf_counter()], QEventLoop(), QTimer(interval=2)

    def tick() -> None:
        ticks.append(time.perf_counter())
        if len(ticks) > 3 and not Task.running:
            QTimer.singleShot(20, loop.quit)

    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    return f"{ticks[-1] - ticks[0]:.2f} s, {1000 * np.diff(ticks).max():.0f} ms"


def _steps(main: MainWindow, source: Path) -> dict[str, Callable[[], object]]:
    page, results = main.predict, main.predict.results
    header = results.table.view.horizontalHeader()

    def export(name: str) -> None:
        with patch.object(dialogs, "ask_target", return_value=source.with_name(name)):
            results.table.export()

    return {
        "open": lambda: page.open_files([source]),
        "predict": page.run,
        "sort by text": lambda: header.setSortIndicator(1, Qt.SortOrder.AscendingOrder),
        "sort by number": lambda: header.setSortIndicator(4, Qt.SortOrder.DescendingOrder),
        "filter by text": lambda: results.search.setText("protein"),
        "clear the filter": results.search.clear,
        "select all": results.table.view.selectAll,
        "copy": results.table.copy_selected,
        "export CSV": lambda: export("out.csv"),
        "export XLSX": lambda: export("out.xlsx"),
        "reopen from Recent": lambda: main.recent.chosen.emit(recent.saved_results()[0]),
    }


def window(options: Namespace) -> None:
    application = QApplication([])
    app.prepare(application)
    with empty_cache() as folder:
        main = MainWindow()
        main.show()
        _watch(lambda: main.predict.use_model("gram-negative"))
        print_header("Time, longest stall", "")
        for title, protein in zip(("first", "next"), sample(options.data / ECOLI, 2, 6), strict=True):
            main.predict.text.setPlainText(protein.sequence)
            print_row(f"one pasted protein, gram-negative: the {title}", _watch(main.predict.run))
        print_row("explain it", _watch(main.predict.results.detail.explain))
        print_row("show the Models page", _watch(lambda: main.show_page("Models")))
        _watch(lambda: main.show_page("Train"))
        print_row("open the example to train", _watch(lambda: main.train.open_files([EXAMPLE])))
        print_row("train on it", _watch(main.train.run))
        labelled = write_fasta(folder / "set.fasta", sample(options.data / PROKARYOTES, 5000, 5))
        print_row("open 5,000 to train, with their families", _watch(lambda: main.train.open_files([labelled])))
        main.train.methods.check_only(["sequence"])
        print_row("train on them, sequence method", _watch(main.train.run))
        main.predict.use_model(OFFLINE)
        _watch(lambda: main.show_page("Predict"))
        counts = (1, 5000, 100_000)
        columns = [
            {name: _watch(step) for name, step in _steps(main, _proteins(options, folder, count)).items()}
            for count in counts
        ]
    print()
    print_header("Offline model: time, longest stall", *(f"{count:,} proteins" for count in counts))
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    run_parts(__doc__, start, engine, training, window)
