# Python in /usr/local.
prefix=$SCRATCH/root/usr/local
conda_env "$prefix" --relocate-prefix /usr/local python=3.11
rm -rf "$prefix"/{conda-meta,include,man,share}
layer "$SCRATCH/root"
