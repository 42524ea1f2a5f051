import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from cellocate_engine import home, library, recent
from cellocate_engine.search.databases import add_database
from cellocate_gui.app import report_unexpected
from cellocate_gui.theme import DARK, theme
from cellocate_resources import EXAMPLE
from tests.conftest import unavailable
from tests.helpers import CLEAN, FIXTURES, ROOT, children, write
from tests.search.test_downloads import publish_swissprot


@pytest.fixture
def searching(user, database, wrapped_psiblast):
    """The Train page, in the middle of searches that would never end."""
    add_database(database)
    wrapped_psiblast("exec sleep 600")
    page = user.go("Train")
    user.open(page, EXAMPLE)
    page.methods.check_only(["rotation-forest"])
    page.methods.profile_picker.search.setCurrentText("Exact")
    user.click(page.run_button, wait=False)
    user.qtbot.waitUntil(
        lambda: "sleep" in [child.name() for child in children()] and "0 of 72" in page.bar.stage.text(), timeout=30_000
    )
    return page


def test_cancel_ends_the_job_and_its_processes(user, searching):
    assert not searching.run_button.isEnabled()
    user.click(searching.bar.cancel_button)
    assert not children() and searching.run_button.isEnabled() and len(searching.dataset.examples) == 72


def test_closing_during_a_job_asks_and_leaves_nothing(user, searching):
    user.will_answer("Keep working")
    user.window.close()
    assert user.window.isVisible() and children()
    user.will_answer("Stop and quit")
    user.window.close()
    user.qtbot.waitUntil(lambda: not user.window.isVisible())
    assert not children()


def test_results_and_choices_come_back_after_a_restart(user, toy, tmp_path):
    predict = user.window.predict
    user.choose(predict.model, "archaea-offline")
    user.open(predict, write(tmp_path / "a.fa", CLEAN))
    user.click(predict.run_button)
    confidence = user.column(predict.results.table, "confidence")
    train = user.go("Train")
    train.methods.check_only(["sequence"])
    user.open(train, toy)
    user.click(train.run_button)
    headline = train.results.headline.text()
    user.window.set_theme("Dark")
    user.quit()
    (tmp_path / "a.fa").unlink()

    window = user.start()
    assert theme.ink == DARK and window.predict.model.currentData() == "archaea-offline"
    assert home.settings().window["folder proteins"] == str(tmp_path)
    saved = window.recent.list
    for row in range(2):
        user.click(saved.viewport(), saved.visualItemRect(saved.item(row)).center())
    assert user.column(window.predict.results.table, "confidence") == confidence
    assert window.train.results.headline.text() == headline and window.train.results.save_button.isEnabled()
    user.will_answer("Delete")
    user.click(window.recent.delete_button)
    assert saved.count() == len(recent.saved_results()) == 1


def test_damaged_files_do_not_stop_the_start(user):
    user.quit()
    for path in (home.folder() / "settings.json", home.folder("cache") / "cache.sqlite"):
        write(path, "nonsense")
    write(home.folder("results") / f"x{recent.ENDING}", "nonsense")
    write(home.folder("models") / "broken.cellocate", "nonsense")
    window = user.start()
    models = user.go("Models")
    models.table.select(len(library.BUILT_IN))
    user.wait()
    assert "damaged" in models.card.toPlainText() and window.recent.list.count() == 1


def test_models_are_imported_exported_and_removed(user, tmp_path):
    page = user.go("Models")
    assert user.column(page.table, "name") == list(library.BUILT_IN)
    assert "Credit" in page.card.toPlainText() and not page.remove_button.isEnabled()
    user.will_pick(write(tmp_path / "bad.cellocate", "nonsense"))
    user.click(page.import_button)
    assert "damaged" in page.bar.notice.text.text()
    user.will_pick(FIXTURES / "format-1/svm.cellocate")
    user.click(page.import_button)
    assert page.card.toPlainText().startswith("svm")
    user.will_pick(tmp_path / "copy")
    user.click(page.export_button)
    assert library.open_model(tmp_path / "copy.cellocate").method.classifier == "svm"
    user.will_answer("Delete")
    user.click(page.remove_button)
    assert "svm" not in user.column(page.table, "name")


def test_databases_are_downloaded_built_and_removed(user, server, database, relatives, tmp_path):
    publish_swissprot(server, relatives, tmp_path)
    page = user.go("Databases")
    assert "MB" in page.download_buttons["swissprot"].text() and not server.requests
    user.click(page.download_buttons["swissprot"])
    user.will_pick(EXAMPLE)
    user.from_menu(page.add_button, "Build")
    assert user.column(page.table, "name") == ["example", "swissprot"]
    page.table.select(1)
    user.will_answer("Delete")
    user.click(page.remove_button)
    user.in_next_dialog(lambda dialog: dialog.accept())
    user.from_menu(page.add_button, "Download another")
    assert user.column(page.table, "health") == ["OK", "OK"]
    user.will_pick(tmp_path / "nothing.pin")
    user.from_menu(page.add_button, "A BLAST database")
    assert "no protein BLAST database" in page.bar.notice.text.text()


def test_without_blast_the_page_offers_it_and_takes_a_folder(user, no_programs):
    page = user.go("Databases")
    assert "not found" in page.status["blast"].text() and page.download_buttons["blast"].isVisible()
    user.will_pick(no_programs)
    user.click(page.folder_button)
    assert not page.download_buttons["blast"].isVisible()


def test_an_unexpected_error_is_shown_logged_and_copyable(user):
    report_unexpected(ValueError, ValueError("the cause"), None)
    box = QApplication.activeModalWidget()
    assert "the cause" in home.log_file().read_text()
    next(button for button in box.buttons() if button.text() == "Copy details").click()
    assert "ValueError: the cause" in QGuiApplication.clipboard().text()
    home.log_file().unlink()


def test_the_keyboard_alone_reaches_a_prediction(user):
    window, control = user.window, Qt.KeyboardModifier.ControlModifier
    window.activateWindow()
    user.qtbot.waitUntil(lambda: QApplication.focusWidget() is window.predict.text)
    user.qtbot.keyClicks(window.predict.text, CLEAN.split()[-1])
    for _ in range(10):
        if QApplication.focusWidget() is not window.predict.model:
            user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
    for _ in range(6):
        user.qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Down)
    user.qtbot.keyClick(window, Qt.Key.Key_Return, control)
    user.wait()
    assert user.column(window.predict.results.table, "location") == ["Cytoplasm"]
    user.qtbot.keyClick(window, Qt.Key.Key_3, control)
    assert window.page is window.models


def test_it_fits_a_small_screen(user):
    smallest = user.window.minimumSizeHint()
    assert smallest.width() <= 1366 and smallest.height() <= 690


@pytest.mark.skipif(sys.platform != "linux", reason="X11 is Linux's")
def test_the_window_opens_on_x11():
    """Qt aborts there without its system libraries, which tests without a screen do not notice."""
    if not shutil.which("xvfb-run") or not shutil.which("xdotool"):
        unavailable("xvfb-run or xdotool is not installed")
    done = subprocess.run(
        ["xvfb-run", "-a", "sh", ROOT / "installer/see_window.sh", sys.executable, ROOT / "main.py"],
        env=os.environ | {"QT_QPA_PLATFORM": "xcb", "TMPDIR": "/tmp"}, capture_output=True, text=True, timeout=120,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
