#!/bin/sh
# Installs what is missing, and runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
sh scripts/install.sh --dev
exec .venv/bin/python -m pytest "$@"
