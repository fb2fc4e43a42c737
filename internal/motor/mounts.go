package motor

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	configMapPath = "/mnt/configmap"
	shmPath       = "/dev/shm"
	logPath       = "/root/ascend/log"
	driverPath    = "/usr/local/Ascend/driver"
)

// mount is a volume and its place in the container.
type mount struct {
	name     string
	path     string
	readOnly bool
	source   corev1.VolumeSource
}

// fromHost mounts a path of the node at the same path.
func fromHost(name, path string) mount {
	return mount{name: name, path: path, source: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}}}
}

func (m mount) typed(kind corev1.HostPathType) mount {
	m.source.HostPath.Type = &kind
	return m
}

func (m mount) readOnlyIf(readOnly bool) mount {
	m.readOnly = readOnly
	return m
}

func configMount() mount {
	return mount{name: ConfigMapName, path: configMapPath, source: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: ConfigMapName},
		DefaultMode:          new(int32(0o550)),
	}}}
}

func coreDumpMount() mount {
	return fromHost("coredump", "/var/coredump").typed(corev1.HostPathDirectoryOrCreate)
}

func (c *Config) logMount(r *role) mount {
	m := fromHost("plog-path", logPath).typed(corev1.HostPathDirectoryOrCreate)
	if c.mode == modeMulti {
		m.source.HostPath.Path = cmp.Or(r.hostLogDir, logPath)
	}
	return m
}

// withWeights adds the weights, in place of another mount of the same folder such as /data.
func (c *Config) withWeights(mounts []mount, readOnly bool) []mount {
	mounts = slices.DeleteFunc(mounts, func(m mount) bool { return m.path == path.Clean(c.weightPath) })
	return append(mounts, fromHost("weight-mount", c.weightPath).readOnlyIf(readOnly))
}

func (c *Config) mountsOf(r *role) []mount {
	mounts := []mount{configMount(), coreDumpMount()}
	mnt, driver := fromHost("mnt", "/mnt"), fromHost("ascend-driver", driverPath)
	switch {
	case r.usesNPUs():
		mounts = c.engineMounts(r)
		for _, volume := range c.storage {
			mounts = append(mounts, volume.mount)
		}
		return mounts
	case r.name == kvStore:
		return append(mounts, mnt, driver, fromHost("driver", "/driver"), fromHost("varlog", "/var/log"))
	case r.name == kvConductor && c.generation != June:
		return append(mounts, mnt)
	case !r.isControl():
		return append(mounts, driver)
	}
	mounts = append(mounts, mnt)
	if c.mode == modeMulti {
		mounts = append(mounts, c.logMount(r))
	}
	if r.name == coordinator && (c.mode == modeMulti || c.generation != June) {
		mounts = c.withWeights(mounts, c.mode == modeSet)
	}
	return mounts
}

func (c *Config) engineMounts(r *role) []mount {
	june := c.generation == June
	mounts := []mount{fromHost("data", "/data").readOnlyIf(june), configMount(), fromHost("queue-schedule", "/var/queue_schedule")}
	if !c.hostIPC {
		mounts = append(mounts, c.shmMount())
	}
	mounts = append(mounts, coreDumpMount(), fromHost("mnt", "/mnt"))
	if june {
		mounts = append(mounts, fromHost("hccn-tool", driverPath+"/tools/hccn_tool"))
	}
	mounts = append(c.withWeights(append(mounts, fromHost("hccn-conf", "/etc/hccn.conf")), false), c.logMount(r))
	if c.mode == modeMulti || !june {
		mounts = append(mounts, fromHost("ascend-driver", driverPath).readOnlyIf(!june))
	}
	if c.mode == modeMulti {
		mounts = append(mounts, fromHost("rdma", "/dev/infiniband"), fromHost("hisi-hdc", "/dev/hisi_hdc"))
	}
	if june {
		return mounts
	}
	return append(mounts, c.newerEngineMounts()...)
}

func (c *Config) newerEngineMounts() []mount {
	mounts := []mount{fromHost("cache-path", "/root/.cache").typed(corev1.HostPathDirectoryOrCreate)}
	if c.generation == Latest {
		mounts = append(mounts,
			fromHost("dcmi", "/usr/local/dcmi").readOnlyIf(true),
			fromHost("npu-smi", "/usr/local/bin/npu-smi").readOnlyIf(true),
			fromHost("ascend-install-info", "/etc/ascend_install.info").readOnlyIf(true),
			fromHost("hccn-tool", "/usr/bin/hccn_tool").readOnlyIf(true))
	}
	if c.hardware.family != a5 {
		return mounts
	}
	mounts = append(mounts, fromHost("hixlep", "/etc/hixlep"), fromHost("route-conf", "/lib/route.conf"),
		fromHost("urma-admin", "/usr/bin/urma_admin").typed(corev1.HostPathFile))
	if c.generation == Latest {
		return append(mounts, fromHost("hccl-rootinfo", "/etc/hccl_rootinfo.json").typed(corev1.HostPathFile))
	}
	return append(mounts, fromHost("host-lib64", "/usr/lib64"))
}

func (c *Config) shmMount() mount {
	size := resource.MustParse("4Gi")
	if c.generation == Latest {
		size = resource.MustParse("256Gi")
	}
	memory := &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: cmp.Or(c.shmSize, &size)}
	return mount{name: "dshm", path: shmPath, source: corev1.VolumeSource{EmptyDir: memory}}
}
