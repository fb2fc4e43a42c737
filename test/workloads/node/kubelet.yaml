apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDNS: [10.244.0.1]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volume-plugins
# Only the test's own processes share the node's network.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}

# What a kubelet in a user namespace, with no cgroups of its own, cannot do.
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
localStorageCapacityIsolation: false
makeIPTablesUtilChains: false
# The machine's free memory and disk are not the test's concern, and an image that is collected cannot be pulled again.
evictionHard: {memory.available: "0%"}
imageGCHighThresholdPercent: 100
