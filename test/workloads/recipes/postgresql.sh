# PostgreSQL $1, with its programs on the PATH.
root=$SCRATCH/root
conda_env "$root/opt/postgresql" --relocate-prefix /opt/postgresql "postgresql=$1"
rm -rf "$root"/opt/postgresql/{conda-meta,include}
mkdir -p "$root/usr/local/bin"
ln -s /opt/postgresql/bin/{initdb,postgres,psql} "$root/usr/local/bin"
layer "$root"
