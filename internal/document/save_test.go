package document

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSaveKeepsTheLinkAndTheMode(t *testing.T) {
	folder := t.TempDir()
	target, link := filepath.Join(folder, "real.yaml"), filepath.Join(folder, "link.yaml")
	if err := os.WriteFile(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(target, 0o640); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	before := File{Name: link, Data: []byte("old")}
	if err := Save(before, File{Data: []byte("new")}); err != nil {
		t.Fatal(err)
	}
	err := Save(before, File{Data: []byte("newer")})
	if want := link + ": cannot write back: the file has changed since it was read"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}

	content, _ := os.ReadFile(target)
	entries, _ := os.ReadDir(folder)
	info, err := os.Stat(target)
	if err != nil {
		t.Fatal(err)
	}
	if string(content) != "new" || info.Mode() != 0o640 || len(entries) != 2 {
		t.Errorf("the file holds %q with mode %v, among %v", content, info.Mode(), entries)
	}
}
