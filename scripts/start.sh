#!/bin/sh
# Installs what is missing, and opens the window on the rendered sample.
set -eu
cd "$(dirname "$0")/.."
sh scripts/install.sh
exec .venv/bin/flameapp gui --sample
