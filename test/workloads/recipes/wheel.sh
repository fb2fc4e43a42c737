# The PyPI package $1 and its commands, on top of the python layer.
prefix=$SCRATCH/root/usr/local
pip_install --ignore-installed --no-warn-script-location --prefix "$prefix" "$1"
[ ! -d "$prefix/bin" ] || sed -i '1s|^#!.*python.*|#!/usr/local/bin/python3|' "$prefix"/bin/*
layer "$SCRATCH/root"
