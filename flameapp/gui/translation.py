"""Switches the language of our own texts and of Qt's dialogs."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from flameapp.language import LANGUAGES, set_language

_qt_texts = QTranslator()


def switch_language(language: str) -> None:
    """Anything but a language's code follows the system."""
    if language not in LANGUAGES:
        language = "zh" if QLocale.system().language() == QLocale.Language.Chinese else "en"
    set_language(language)
    QCoreApplication.removeTranslator(_qt_texts)
    if language == "zh" and _qt_texts.load(
        "qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        QCoreApplication.installTranslator(_qt_texts)
