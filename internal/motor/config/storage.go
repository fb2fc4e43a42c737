package config

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/mlplat/kubectl-mlplat/internal/bundle"
	"github.com/mlplat/kubectl-mlplat/internal/document"
)

// Storage is an extra volume of the engines.
type Storage struct {
	Mount
	// Claim is set when the volume needs a new claim, which has the volume's name.
	Claim  *corev1.PersistentVolumeClaimSpec
	Origin bundle.Origin
	// renumbered means that a disabled entry stands before it.
	renumbered bool
}

func (c *Config) readStorage(root, deploy *section) {
	taken := map[string]string{}
	for _, m := range c.engineMounts(&Role{}) {
		taken[path.Clean(m.Path)] = "the volume " + m.Name
	}
	if slices.Contains([]string{"/", ConfigMapPath, shmPath}, path.Clean(c.weightPath)) {
		deploy.errorf("weight_mount_path", "the pods need %s for themselves; name the folder that holds the weights", c.weightPath)
	}
	for i, entry := range storageEntries(deploy) {
		if !entry.flag("enable", true) {
			continue
		}
		// Motor numbers the enabled entries only, which re-points a claim when an earlier entry is disabled.
		volume := readVolume(entry, i)
		volume.renumbered = i != len(c.Storage)
		if holder, clash := taken[path.Clean(volume.Path)]; clash {
			entry.errorf("mount_path", "%s is already the path of %s; choose another", volume.Path, holder)
		}
		taken[path.Clean(volume.Path)] = entry.origin.Path
		c.Storage = append(c.Storage, volume)
		entry.noteUnknownKeys()
	}
	for _, name := range EngineRoles() {
		c.checkCacheBackends(root.section(sectionOf(name)).section("engine_config"))
	}
}

// RenumberedVolume finds the first volume that Motor's own deployer would give another name.
func (c *Config) RenumberedVolume() (bundle.Origin, bool) {
	if i := slices.IndexFunc(c.Storage, func(s Storage) bool { return s.renumbered }); i >= 0 {
		return c.Storage[i].Origin, true
	}
	return bundle.Origin{}, false
}

// withoutDisabledStorage returns the config's text as Motor's own deployer numbers it.
func (c *Config) withoutDisabledStorage() string {
	copied := document.ParseJSON(UserConfigKey, c.document.JSON(), &document.Problems{})
	list := copied.Get(DeploySection, "storage")
	list.Items = slices.DeleteFunc(list.Items, func(entry *document.Node) bool { return entry.Get("enable").Scalar() == "false" })
	return copied.IndentedJSON()
}

// storageEntries accepts a list of objects, or one bare object.
func storageEntries(deploy *section) []*section {
	if value := deploy.get("storage"); value != nil && value.JSONType() == document.JSONObject {
		return slices.DeleteFunc([]*section{deploy.section("storage")}, (*section).empty)
	}
	list := deploy.typed("storage", document.JSONArray)
	if list == nil {
		return nil
	}
	var entries []*section
	for i, item := range list.Items {
		entry := &section{node: item, origin: deploy.at(fmt.Sprintf("storage[%d]", i)), report: deploy.report}
		entry.origin.Line = item.Place.Line
		if item.JSONType() != document.JSONObject {
			entry.errorf("", "must be an object, not %s", describe(item))
			continue
		}
		entries = append(entries, entry)
	}
	return entries
}

func readVolume(entry *section, position int) Storage {
	for _, key := range entry.keys() {
		if value := entry.node.Get(key); value != nil && value.JSONType() == document.JSONString && strings.TrimSpace(value.Text) == "" {
			entry.errorf(key, "is empty; give it a value or remove it")
		}
	}
	volume := Storage{Origin: entry.origin, Mount: Mount{
		Name:     fmt.Sprintf("mindie-motor-store-%d", position),
		Path:     cmp.Or(entry.absolutePath("mount_path"), fmt.Sprintf("/mnt/store-%d", position)),
		ReadOnly: entry.flag("read_only", false),
	}}
	entry.require("type", `"pvc"`)
	kind := entry.oneOf("type", "pvc", "nfs", "hostpath")
	if kind != "pvc" && kind != "" && entry.has("claim_name") {
		entry.errorf("claim_name", `needs type "pvc"`)
	}
	switch kind {
	case "pvc":
		volume.readClaim(entry)
	case "nfs":
		entry.require("server", `"10.0.0.5"`)
		entry.require("path", `"/exports/cache"`)
		volume.Source.NFS = &corev1.NFSVolumeSource{Server: entry.text("server"), Path: entry.absolutePath("path")}
	case "hostpath":
		volume.Source.HostPath = readHostPath(entry)
	}
	return volume
}

func (s *Storage) readClaim(entry *section) {
	existing := entry.checked("claim_name", validation.IsDNS1123Subdomain)
	s.Source.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: cmp.Or(existing, s.Name)}
	if entry.has("claim_name") {
		for _, key := range []string{"storage_class_name", "size", "access_mode"} {
			if entry.has(key) {
				entry.errorf(key, "describes a new claim, but claim_name names an existing one; remove one of them")
			}
		}
		return
	}
	entry.require("storage_class_name", `"nfs-client" (or give claim_name)`)
	mode := entry.oneOf("access_mode", "ReadWriteMany", "ReadWriteOnce", "ReadOnlyMany", "ReadWriteOncePod")
	size := cmp.Or(entry.size("size"), new(resource.MustParse("200Gi")))
	s.Claim = &corev1.PersistentVolumeClaimSpec{
		StorageClassName: new(entry.checked("storage_class_name", validation.IsDNS1123Subdomain)),
		AccessModes:      []corev1.PersistentVolumeAccessMode{cmp.Or(corev1.PersistentVolumeAccessMode(mode), corev1.ReadWriteMany)},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: *size}},
	}
}

func readHostPath(entry *section) *corev1.HostPathVolumeSource {
	entry.require("path", `"/data/cache"`)
	folder := entry.text("path")
	source := &corev1.HostPathVolumeSource{Path: path.Clean(folder)}
	if within := source.Path + "/"; folder != "" && !strings.HasPrefix(within, "/data/") && !strings.HasPrefix(within, "/mnt/") {
		entry.errorf("path", "%q must lie under /data or /mnt", folder)
	}
	kind := entry.oneOf("host_path_type", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")
	if kind != "" {
		source.Type = new(corev1.HostPathType(kind))
	}
	return source
}

// checkCacheBackends makes sure that UCM writes its cache to a volume, not into the container.
func (c *Config) checkCacheBackends(settings *section) {
	var mounted []string
	for _, volume := range c.Storage {
		mounted = append(mounted, path.Clean(volume.Path))
	}
	check := func(backends *document.Node) {
		for _, folder := range strings.Split(backends.Scalar(), ":") {
			if folder != "" && len(mounted) > 0 && !slices.Contains(mounted, path.Clean(folder)) {
				place := *settings.section("kv_transfer_config")
				place.origin.Line = backends.Place.Line
				place.errorf("", "storage_backends names %q, which is no storage entry's mount_path (%s)", folder, strings.Join(mounted, ", "))
			}
		}
	}
	settings.node.Get("kv_transfer_config").Walk(func(connector *document.Node) {
		if connector.Get("kv_connector").Scalar() == "UCMConnector" {
			connector.Walk(func(n *document.Node) { n.Get("storage_backends").Walk(check) })
		}
	})
}
