# Sourced by the other scripts: makes .venv if it is missing or out of date, and puts it on the PATH.
# Set `extras` first to ask for optional dependencies, such as extras=test.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
stamp=$venv/installed-${extras:-base}
wanted="$root $(cksum <"$root/pyproject.toml")"

if [ ! -x "$venv/bin/simulate" ] || [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    python=${PYTHON:-python3}
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        echo "error: Playtester needs Python 3.11 or later. Install it, or name it: PYTHON=python3.12" >&2
        exit 2
    fi
    echo "Installing Playtester and its libraries into .venv. This takes a minute, once." >&2
    "$python" -m venv "$venv" >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
        --editable "$root${extras:+[$extras]}" >&2
    echo "$wanted" >"$stamp"
    echo "$wanted" >"$venv/installed-base"
fi
export PATH="$venv/bin:$PATH"
