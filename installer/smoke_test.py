"""Runs the main job through an installed `cellocate`, in an empty home outside the checkout.

Needs only the standard library: python installer/smoke_test.py PATH/TO/cellocate"""

import argparse
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent


def check(condition: object, what: str) -> None:
    if not condition:
        sys.exit(f"failed: {what}")
    print(f"ok: {what}", flush=True)


def rows_right(table: str) -> int:
    with Path(table).open(encoding="utf-8") as stream:
        return sum(row["location"].replace(" ", "_") in row["description"] for row in csv.DictReader(stream))


def window_stays_open(program: str) -> bool:
    if sys.platform == "linux":
        return not subprocess.run(["xvfb-run", "-a", "sh", HERE / "see_window.sh", program], check=False).returncode
    with subprocess.Popen([program]) as window:
        with suppress(subprocess.TimeoutExpired):
            window.wait(20)
        alive = window.poll() is None
        window.kill()
    return alive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--without-blast", action="store_true")
    parser.add_argument("--weights", type=Path, default="35M", help="a folder, so that they are not downloaded")
    options = parser.parse_args()
    program = str(options.program.absolute())

    def cellocate(*arguments: str) -> None:
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        check(not done.returncode, " ".join(arguments) + (f"\n{done.stderr}" if done.returncode else ""))

    with tempfile.TemporaryDirectory(" smoke test", ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        os.environ["CELLOCATE_HOME"] = str(Path(folder, "home"))
        shutil.copy(HERE.parent / "resources/cellocate_resources/example.fasta", folder)
        cellocate("models", "weights", str(options.weights))
        cellocate("predict", "example.fasta", "--model", "eukaryote", "-o", "built-in.csv")
        check(rows_right("built-in.csv") > 50, "the language model places most of the example")
        cellocate("predict", "example.fasta", "--model", "eukaryote-offline", "-o", "table.xlsx")
        check(zipfile.is_zipfile("table.xlsx"), "the workbook is written")
        method = ["--method", "sequence"]
        if not options.without_blast:
            cellocate("databases", "build", "example.fasta")
            method = ["--method", "rotation-forest", "--attribute", "KYTJ820101", "--db", "example"]
        cellocate("train", "example.fasta", *method, "--folds", "2", "-o", "own.cellocate")
        cellocate("predict", "example.fasta", "--model", "own.cellocate", "-o", "own.csv")
        check(rows_right("own.csv") > 65, "a trained model knows its own proteins")
        check(window_stays_open(program) and not Path("home/cellocate.log").exists(), "the window opens")
        os.chdir(HERE)


if __name__ == "__main__":
    main()
