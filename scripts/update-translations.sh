#!/bin/sh
# Collects new and changed texts into the Chinese catalogue. Translate them with .venv/bin/pyside6-linguist.
set -eu
cd "$(dirname "$0")/.."
.venv/bin/pyside6-lupdate -locations none -no-obsolete -target-language zh_CN \
  $(find flameapp -name '*.py' | sort) -ts "${1:-flameapp/translations/zh_CN.ts}"
