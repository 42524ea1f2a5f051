"""The main window: the sidebar, the menus, and the way between the pages."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QSize, QTimer, QUrl
from PySide6.QtGui import QActionGroup, QCloseEvent, QDesktopServices, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QMainWindow, QMenu, QStackedWidget

from cellocate_engine import home, recent
from cellocate_engine.job import Job
from cellocate_engine.predictions import Predictions
from cellocate_engine.recent import Saved
from cellocate_gui import memory
from cellocate_gui.about import About
from cellocate_gui.memory import remembered
from cellocate_gui.pages.databases import DatabasesPage
from cellocate_gui.pages.evaluation_view import Prepared
from cellocate_gui.pages.models import ModelsPage
from cellocate_gui.pages.page import Page
from cellocate_gui.pages.predict import PredictPage
from cellocate_gui.pages.prediction_view import Snapshot
from cellocate_gui.pages.train import TrainPage
from cellocate_gui.tasks import Task
from cellocate_gui.theme import GAP, THEMES, icon, theme
from cellocate_gui.widgets import dialogs
from cellocate_gui.widgets.basics import column, holder, label, named, row
from cellocate_gui.widgets.recent_list import RecentList


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        memory.load()
        theme.apply(remembered.get("theme", THEMES[0]))
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.setWindowTitle("Cellocate")
        self.setWindowIcon(icon("cellocate"))
        self._closing = False
        self.navigation = named(QListWidget(), "Pages")
        self.navigation.setIconSize(QSize(20, 20))
        self.predict, self.train = PredictPage(), TrainPage()
        self.models, self.databases = ModelsPage(), DatabasesPage()
        self._pages: list[Page] = [self.predict, self.train, self.models, self.databases]
        self._stack = QStackedWidget()
        line = self.fontMetrics().height() + 20
        for page in self._pages:
            self._stack.addWidget(page)
            QListWidgetItem(icon(page.title.lower()), page.title, self.navigation).setSizeHint(QSize(0, line))
        self.navigation.setFixedHeight(len(self._pages) * line + GAP)
        self.navigation.currentRowChanged.connect(self._page_changed)
        self.recent = RecentList()
        self.recent.chosen.connect(self._reopen)
        for worker in (self.predict, self.train):
            worker.saved.connect(self.recent.refresh)
            worker.page_wanted.connect(self.show_page)
        for signal in (self.models.model_wanted, self.train.results.model_wanted):
            signal.connect(self._predict_with)

        logo = QLabel()
        logo.setPixmap(icon("cellocate").pixmap(28, 28))
        brand = row(logo, label("Cellocate", "title", wrap=False), None)
        brand.setContentsMargins(4, 0, 0, GAP)
        sidebar = holder(column(brand, self.navigation, self.recent, grow=self.recent), GAP, "sidebar")
        sidebar.setFixedWidth(190)
        layout = row(sidebar, self._stack, grow=self._stack)
        layout.setSpacing(0)
        self.setCentralWidget(holder(layout))
        self._add_menus()
        if not self.restoreGeometry(QByteArray.fromHex(remembered.get("geometry", "").encode())):
            self.resize(QSize(1360, 820).boundedTo(self.screen().availableSize() - QSize(0, 30)))
        self.navigation.setCurrentRow(0)
        self.predict.text.setFocus()
        self.recent.refresh()
        Task(self, lambda _: home.tidy(), lambda _: None).start()

    @property
    def page(self) -> Page:
        return self._pages[self._stack.currentIndex()]

    def show_page(self, title: str) -> None:
        self.navigation.setCurrentRow([page.title for page in self._pages].index(title))

    def _page_changed(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.page.refresh()

    def _predict_with(self, name: str) -> None:
        self.predict.use_model(name)
        self.show_page("Predict")

    def _reopen(self, saved: Saved) -> None:
        def work(job: Job) -> Snapshot | Prepared:
            job.stage("Opening the result")
            result = recent.open_result(saved.path)
            return Snapshot.of(result) if isinstance(result, Predictions) else Prepared.of(result)

        page = self.train if saved.kind == recent.EVALUATION else self.predict
        self.show_page(page.title)
        page.bar.run(work, page.show_result)

    def _add_menus(self) -> None:
        def add(menu: QMenu, text: str, keys: str, action: Callable[[], object]) -> None:
            entry = menu.addAction(text)
            entry.setShortcuts(QKeySequence.listFromString(keys))
            entry.triggered.connect(lambda: action())

        file_menu, view_menu, help_menu = map(self.menuBar().addMenu, ("&File", "&View", "&Help"))
        add(file_menu, "&Open…", "Ctrl+O", lambda: self.page.browse())
        add(file_menu, "&Predict or train", "Ctrl+Return; Ctrl+Enter", lambda: self.page.run())
        add(file_menu, "&Cancel the job", "Esc", lambda: self.page.bar.cancel())
        add(file_menu, "&Export…", "Ctrl+E", lambda: self.page.export())
        file_menu.addSeparator()
        add(file_menu, "&Quit", "Ctrl+Q", self.close)
        for number, page in enumerate(self._pages, 1):
            add(view_menu, f"&{page.title}", f"Ctrl+{number}", lambda page=page: self.show_page(page.title))  # type: ignore[misc]
        add(view_menu, "&Recent results", "Ctrl+R", self.recent.list.setFocus)
        add(view_menu, "&Find a protein", "Ctrl+F", self._find)
        themes, group = view_menu.addMenu("T&heme"), QActionGroup(self)
        for name in THEMES:
            entry = group.addAction(themes.addAction(name))
            entry.setCheckable(True)
            entry.setChecked(name == remembered.get("theme", THEMES[0]))
            entry.triggered.connect(lambda _=False, name=name: self.set_theme(name))
        add(
            help_menu,
            "Open Cellocate's &folder",
            "",
            lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(home.folder())),
        )
        add(help_menu, "&About Cellocate", "F1", lambda: About(self).exec())

    def _find(self) -> None:
        self.show_page("Predict")
        self.predict.results.search.setFocus()

    def set_theme(self, name: str) -> None:
        remembered["theme"] = name
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(remembered.get("theme", THEMES[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        question = "A job is still running. Stop it and quit? Finished profiles and embeddings are kept."
        busy = not self._closing and any(task.important for task in Task.running)
        if busy and not dialogs.confirm(self, question, "Stop and quit", "Keep working"):
            event.ignore()
        elif Task.running:
            self._closing = True
            for task in Task.running:
                task.job.cancel()
            event.ignore()
            QTimer.singleShot(30, self, self.close)
        else:
            remembered["geometry"] = bytes(self.saveGeometry().toHex().data()).decode()
            memory.save()
            event.accept()
