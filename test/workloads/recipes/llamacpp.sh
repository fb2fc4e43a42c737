# Build $1 of llama.cpp's server, and curl, at the paths of the official image.
root=$SCRATCH/root
conda_env "$root/opt/llama" --relocate-prefix /opt/llama "llama.cpp=$1=cpu*" curl
rm -rf "$root"/opt/llama/{conda-meta,include,share}
mkdir -p "$root"/{app,usr/bin}
ln -s /opt/llama/bin/curl "$root/usr/bin/curl"
ln -s /opt/llama/bin/llama-server "$root/app/llama-server"
layer "$root"
