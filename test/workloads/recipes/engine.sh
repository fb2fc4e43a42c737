# The PyPI package $1, without its dependencies. The parsers recipe has the few that its argument parser needs.
pip_install --no-compile --target "$OUT" --no-deps "$1"
