//go:build workloads && linux

package workloads

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// machine is what a node could change around itself, and must not.
type machine struct {
	Sysctls map[string]string
	// Interfaces holds the addresses of each network interface.
	Interfaces map[string][]string
	Routes     string
	Firewall   string
	Mounts     string
	// Processes holds the command lines of those that run under the node's user ids.
	Processes []string
}

// readMachine takes the folder that the node recipe filled.
func readMachine(tools string) (machine, error) {
	nft := exec.Command(filepath.Join(tools, "usr/sbin/nft"), "--stateless", "list", "ruleset")
	nft.Env = []string{libraryPath(tools)}

	var m machine
	var errs [6]error
	m.Sysctls, errs[0] = readSysctls()
	m.Interfaces, errs[1] = readInterfaces()
	m.Routes, errs[2] = readText("/proc/thread-self/net/route")
	m.Firewall, errs[3] = output(nft)
	m.Mounts, errs[4] = readText("/proc/self/mounts")
	m.Processes, errs[5] = readNodeProcesses()
	return m, errors.Join(errs[:]...)
}

// readSysctls returns the settings under /proc/sys. The files that cannot be written are counters.
func readSysctls() (map[string]string, error) {
	sysctls := map[string]string{}
	err := filepath.WalkDir("/proc/sys", func(name string, entry fs.DirEntry, err error) error {
		// ns_last_pid moves with every new process, and reading stat_refresh is an order to the kernel.
		if err != nil || entry.IsDir() || entry.Name() == "ns_last_pid" || entry.Name() == "stat_refresh" {
			return err
		}
		if info, err := entry.Info(); err != nil || info.Mode()&0o600 != 0o600 {
			return err
		}
		// Some settings, such as an unset stable_secret, refuse to be read.
		if value, err := readText(name); err == nil {
			sysctls[name] = value
		}
		return nil
	})
	if err == nil && sysctls["/proc/sys/vm/overcommit_memory"] == "" {
		err = errors.New("cannot read the machine's sysctls")
	}
	return sysctls, err
}

func readInterfaces() (map[string][]string, error) {
	links, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	interfaces := map[string][]string{}
	for _, link := range links {
		addresses, err := link.Addrs()
		if err != nil {
			return nil, err
		}
		interfaces[link.Name] = []string{link.Flags.String()}
		for _, address := range addresses {
			interfaces[link.Name] = append(interfaces[link.Name], address.String())
		}
	}
	return interfaces, nil
}

func readNodeProcesses() ([]string, error) {
	dirs, err := filepath.Glob("/proc/[0-9]*")
	var processes []string
	for _, dir := range dirs {
		if belongsToNode(dir) {
			command, _ := readText(filepath.Join(dir, "cmdline")) // It may have just ended.
			processes = append(processes, dir+" "+strings.ReplaceAll(command, "\x00", " "))
		}
	}
	return processes, err
}

// belongsToNode reports whether a file exists and one of the node's users owns it.
func belongsToNode(name string) bool {
	info, err := os.Stat(name)
	if err != nil {
		return false
	}
	uid := info.Sys().(*syscall.Stat_t).Uid
	return uid >= firstID && uid < firstID+idCount
}

func readText(name string) (string, error) {
	text, err := os.ReadFile(name)
	return string(text), err
}
