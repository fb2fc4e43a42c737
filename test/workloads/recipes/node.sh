# The programs of a node. $1 is the Kubernetes version.
conda_env "$SCRATCH/env" --no-deps "kubernetes-node=$1" coredns
unpack_debs "$OUT" /var/lib/dpkg/status containerd runc containernetworking-plugins nftables iproute2
cp "$SCRATCH"/env/bin/{kubelet,kube-proxy,coredns} "$OUT/usr/bin"
