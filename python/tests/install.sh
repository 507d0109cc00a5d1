#!/usr/bin/env bash
# Installs the package in each of the three ways, into a clean environment outside the checkout, and uses it there.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/../.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

installs() {
    python3 -m venv --clear env
    env/bin/pip install --quiet --disable-pip-version-check "$1"
    env/bin/python - <<'PYTHON'
import importlib.metadata

import mirrorcheck as mc

assert mc.check("s + 1/s >= 2.001").witness.s == 1
assert mc.Setting().divergence([3], [1]) == 2
assert {"NOTICE", "LGPL-3", "py.typed", "_native.pyi"} <= {file.name for file in importlib.metadata.files("mirrorcheck")}
PYTHON
    env/bin/mirrorcheck eval '1/4' --digits 2 | grep --quiet 'exact  0.25'
    echo "installed from $1"
}

installs "$checkout"
env/bin/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir wheels "$checkout"
installs wheels/mirrorcheck-*-abi3-*.whl
installs "git+file://$checkout@$(git -C "$checkout" rev-parse HEAD)"
