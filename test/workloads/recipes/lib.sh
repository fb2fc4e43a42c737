# Sourced before every recipe. A recipe fills $OUT, may use $SCRATCH, and finds Python, Java and Maven in $TOOLS.
# Nothing is installed on the machine itself.
set -euo pipefail
umask 022

# conda_env PREFIX SPEC... installs conda-forge packages.
conda_env() {
	local prefix=$1
	shift
	micromamba create --yes --quiet --no-rc --override-channels --channel conda-forge --prefix "$prefix" "$@"
}

# unpack_debs ROOT STATUS PACKAGE... unpacks Debian packages with the dependencies that the dpkg STATUS file lacks.
unpack_debs() {
	local root=$1 status=$2 deb
	shift 2
	mkdir -p "$root" "$SCRATCH"/{debs,lists}/partial
	local apt=(apt-get --yes --quiet -o Debug::NoLocking=true -o Dir::State::status="$status"
		-o Dir::State::lists="$SCRATCH/lists" -o Dir::State::extended_states="$SCRATCH/states"
		-o Dir::Cache="$SCRATCH" -o Dir::Cache::archives="$SCRATCH/debs")
	"${apt[@]}" update
	"${apt[@]}" install --download-only --reinstall --no-install-recommends "$@"
	for deb in "$SCRATCH"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar --extract --keep-directory-symlink --directory "$root"
	done
}

# pip_install ARGUMENT... installs wheels only, so that nothing is compiled.
pip_install() {
	"$TOOLS/bin/python" -m pip install --quiet --only-binary :all: --root-user-action ignore "$@"
}

# layer ROOT packs a file tree as this recipe's image layer.
layer() {
	tar --create --numeric-owner --file "$OUT/layer.tar" --directory "$1" .
}
