"""The language of the window and the report.

The texts are kept with Qt's tools (lupdate and Linguist). Their .ts file is read as it is, so a report needs no Qt.
"""

import locale
import os
from pathlib import Path
from xml.etree import ElementTree

LANGUAGES = {"en": "English", "zh": "中文"}
CATALOGUE = Path(__file__).with_name("translations") / "zh_CN.ts"

_language = "en"
_texts: dict[str, str] = {}


def system_language() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), locale.getlocale()[0] or "")
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def current_language() -> str:
    return _language


def set_language(language: str) -> None:
    global _language, _texts
    messages = ElementTree.parse(CATALOGUE).iter("message") if language == "zh" else ()
    _language, _texts = language, {m.findtext("source", ""): m.findtext("translation", "") for m in messages}


def tr(text: str) -> str:
    return _texts.get(text) or text
