package config

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	// ConfigMapPath is where pods find the scripts and the config.
	ConfigMapPath = "/mnt/configmap"
	shmPath       = "/dev/shm"
	logPath       = "/root/ascend/log"
	driverPath    = "/usr/local/Ascend/driver"
)

// Mount is a volume and its place in the container.
type Mount struct {
	Name     string
	Path     string
	ReadOnly bool
	Source   corev1.VolumeSource
}

// fromHost mounts a path of the node at the same path.
func fromHost(name, path string) Mount {
	return Mount{Name: name, Path: path, Source: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}}}
}

func (m Mount) typed(kind corev1.HostPathType) Mount {
	m.Source.HostPath.Type = &kind
	return m
}

func (m Mount) readOnlyIf(readOnly bool) Mount {
	m.ReadOnly = readOnly
	return m
}

func configMount() Mount {
	return Mount{Name: ConfigMapName, Path: ConfigMapPath, Source: corev1.VolumeSource{ConfigMap: &corev1.ConfigMapVolumeSource{
		LocalObjectReference: corev1.LocalObjectReference{Name: ConfigMapName},
		DefaultMode:          new(int32(0o550)),
	}}}
}

func coreDumpMount() Mount {
	return fromHost("coredump", "/var/coredump").typed(corev1.HostPathDirectoryOrCreate)
}

func (c *Config) logMount(r *Role) Mount {
	m := fromHost("plog-path", logPath).typed(corev1.HostPathDirectoryOrCreate)
	if c.Mode == ModeMulti {
		m.Source.HostPath.Path = cmp.Or(r.hostLogDir, logPath)
	}
	return m
}

// withWeights adds the weights, in place of another mount of the same folder such as /data.
func (c *Config) withWeights(mounts []Mount, readOnly bool) []Mount {
	mounts = slices.DeleteFunc(mounts, func(m Mount) bool { return m.Path == path.Clean(c.weightPath) })
	return append(mounts, fromHost("weight-mount", c.weightPath).readOnlyIf(readOnly))
}

// MountsOf returns the volumes of a role's pods. They are settled here, since storage must not clash with them.
func (c *Config) MountsOf(r *Role) []Mount {
	mounts := []Mount{configMount(), coreDumpMount()}
	mnt, driver := fromHost("mnt", "/mnt"), fromHost("ascend-driver", driverPath)
	switch {
	case r.UsesNPUs():
		mounts = c.engineMounts(r)
		for _, volume := range c.Storage {
			mounts = append(mounts, volume.Mount)
		}
		return mounts
	case r.Name == KVStore:
		return append(mounts, mnt, driver, fromHost("driver", "/driver"), fromHost("varlog", "/var/log"))
	case r.Name == KVConductor && c.Generation != June:
		return append(mounts, mnt)
	case !r.IsControl():
		return append(mounts, driver)
	}
	mounts = append(mounts, mnt)
	if c.Mode == ModeMulti {
		mounts = append(mounts, c.logMount(r))
	}
	if r.Name == Coordinator && (c.Mode == ModeMulti || c.Generation != June) {
		mounts = c.withWeights(mounts, c.Mode == ModeSet)
	}
	return mounts
}

func (c *Config) engineMounts(r *Role) []Mount {
	june := c.Generation == June
	mounts := []Mount{fromHost("data", "/data").readOnlyIf(june), configMount(), fromHost("queue-schedule", "/var/queue_schedule")}
	if !c.HostIPC {
		mounts = append(mounts, c.shmMount())
	}
	mounts = append(mounts, coreDumpMount(), fromHost("mnt", "/mnt"))
	if june {
		mounts = append(mounts, fromHost("hccn-tool", driverPath+"/tools/hccn_tool"))
	}
	mounts = append(c.withWeights(append(mounts, fromHost("hccn-conf", "/etc/hccn.conf")), false), c.logMount(r))
	if c.Mode == ModeMulti || !june {
		mounts = append(mounts, fromHost("ascend-driver", driverPath).readOnlyIf(!june))
	}
	if c.Mode == ModeMulti {
		mounts = append(mounts, fromHost("rdma", "/dev/infiniband"), fromHost("hisi-hdc", "/dev/hisi_hdc"))
	}
	if june {
		return mounts
	}
	return append(mounts, c.newerEngineMounts()...)
}

func (c *Config) newerEngineMounts() []Mount {
	mounts := []Mount{fromHost("cache-path", "/root/.cache").typed(corev1.HostPathDirectoryOrCreate)}
	if c.Generation == Latest {
		mounts = append(mounts,
			fromHost("dcmi", "/usr/local/dcmi").readOnlyIf(true),
			fromHost("npu-smi", "/usr/local/bin/npu-smi").readOnlyIf(true),
			fromHost("ascend-install-info", "/etc/ascend_install.info").readOnlyIf(true),
			fromHost("hccn-tool", "/usr/bin/hccn_tool").readOnlyIf(true))
	}
	if c.Hardware.Family != A5 {
		return mounts
	}
	mounts = append(mounts, fromHost("hixlep", "/etc/hixlep"), fromHost("route-conf", "/lib/route.conf"),
		fromHost("urma-admin", "/usr/bin/urma_admin").typed(corev1.HostPathFile))
	if c.Generation == Latest {
		return append(mounts, fromHost("hccl-rootinfo", "/etc/hccl_rootinfo.json").typed(corev1.HostPathFile))
	}
	return append(mounts, fromHost("host-lib64", "/usr/lib64"))
}

func (c *Config) shmMount() Mount {
	size := resource.MustParse("4Gi")
	if c.Generation == Latest {
		size = resource.MustParse("256Gi")
	}
	memory := &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory, SizeLimit: cmp.Or(c.shmSize, &size)}
	return Mount{Name: "dshm", Path: shmPath, Source: corev1.VolumeSource{EmptyDir: memory}}
}
