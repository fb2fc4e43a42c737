package document

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestIncluder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"outside.txt": "outside", "stack/a.txt": "a", "stack/prod/a.txt": "prod", "stack/large": strings.Repeat("x", MaxFileSize+1),
		"stack/site/index.html": "index", "stack/site/css/main.css": "css", "stack/site/.git/config": "token", "stack/empty/.git/config": "",
		"stack/leaky/ok.txt": "", "stack/loop/ok.txt": "",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"stack/in": "a.txt", "stack/out": "../outside.txt", "stack/up": "..", "stack/leaky/out": "../../outside.txt", "stack/loop/self": "."} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	const base, overlay, stdin = "stack/mlplat.yaml", "stack/prod/mlplat.yaml", "<stdin>"
	for _, c := range []struct{ first, saidIn, from, want string }{
		{base, base, "a.txt", "=a"},
		{base, base, "in", "=a"},
		{base, base, "./site/", "css/main.css=css index.html=index"},
		{base, overlay, "a.txt", "=prod"},
		{base, overlay, "../a.txt", "=a"},
		{base, SetFlag, "stack/a.txt", "=a"},
		{stdin, stdin, "outside.txt", "=outside"},
		{stdin, stdin, "../outside.txt", "../outside.txt is outside"},
		{base, stdin, "outside.txt", "outside.txt is outside"},
		{overlay, overlay, "../a.txt", "../a.txt is outside"},
		{base, base, "../outside.txt", "../outside.txt is outside"},
		{base, base, "out", "stack/out goes through a link"},
		{base, base, "up/outside.txt", "stack/up/outside.txt goes through a link"},
		{base, base, "leaky", "stack/leaky/out goes through a link"},
		{base, base, "loop", "cannot read stack/loop/self/self"},
		{base, base, "/a.txt", "must be a path relative to"},
		{base, base, "b.txt", "stack/b.txt does not exist"},
		{base, base, "empty", "the folder stack/empty holds no file"},
		{base, base, "large", "stack/large is larger than the limit of 4 MiB"},
	} {
		inputs := []File{{Name: c.first, Stdin: c.first == stdin}, {Name: overlay}, {Name: stdin, Stdin: true}}
		files, err := NewIncluder(inputs).Read(Place{File: c.saidIn}, c.from, nil)
		var read []string
		for _, file := range files {
			read = append(read, fmt.Sprintf("%s=%s", file.Path, file.Data))
		}
		if got := strings.Join(read, " "); got != c.want && (err == nil || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("from: %s in %s, after %s: got %q and %v, want %q", c.from, c.saidIn, c.first, got, err, c.want)
		}
	}
}
