# Sourced by the other scripts. `install ARGS` makes .venv, activates it and runs pip when needed.
cd "$(dirname "$0")/.."

install() {
    [ -x .venv/bin/python ] || "${PYTHON:-python3}" -m venv .venv
    . .venv/bin/activate
    # With nothing changed pip is skipped, so a second start is quick and needs no network.
    stamp=".venv/installed-$(echo "$*" | cat - pyproject.toml | cksum | cut -d' ' -f1)"
    if [ ! -e "$stamp" ]; then
        echo "Installing the dependencies into .venv ..."
        python -m pip install --quiet "$@"
        touch "$stamp"
    fi
}
