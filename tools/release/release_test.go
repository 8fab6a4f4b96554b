package main

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, tree); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestNoticesCoverJustTheBundledPackages(t *testing.T) {
	components, err := bundledComponents(folderWith(t, map[string]string{
		"dist/meta.json": `{"inputs": {"src/extension.ts": {}, "node_modules/a/lib/a.js": {},
			"node_modules/a/node_modules/@scope/b/index.js": {}}}`,
		"node_modules/a/package.json":                       `{"name": "a", "version": "1.0.0"}`,
		"node_modules/a/License.txt":                        "terms of a",
		"node_modules/a/NOTICE":                             "notice of a",
		"node_modules/a/license.js":                         "code of a",
		"node_modules/a/node_modules/@scope/b/package.json": `{"name": "@scope/b", "version": "2.0.0"}`,
		"node_modules/a/node_modules/@scope/b/LICENSE-MIT":  "terms of b",
		"node_modules/tool/LICENSE":                         "terms of tool",
	}))
	if err != nil {
		t.Fatal(err)
	}
	text := string(notices(components).content)
	for part, want := range map[string]bool{
		"npm package a 1.0.0": true, "terms of a": true, "notice of a": true, "code of a": false,
		"npm package @scope/b 2.0.0": true, "terms of b": true, "terms of tool": false,
	} {
		if got := strings.Contains(text, part); got != want {
			t.Errorf("notices contain %q: %v, want %v", part, got, want)
		}
	}
}

func TestCodeWithoutALicenceIsRefused(t *testing.T) {
	_, err := readComponents(map[string]string{"Go module m v1.0.0": folderWith(t, map[string]string{"m.go": ""})})
	if err == nil || !strings.Contains(err.Error(), "Go module m v1.0.0 has no licence file") {
		t.Errorf("got %v, want an error that names the module", err)
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	base := filepath.Join(t.TempDir(), "package")
	path, err := writeArchive(base, platform{os: "windows"}, []file{{"program.exe", 0o755, []byte("code")}})
	if err != nil || path != base+".zip" {
		t.Fatalf("got %q, %v; want %s.zip", path, err, base)
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	if content, err := fs.ReadFile(archive, "program.exe"); string(content) != "code" {
		t.Errorf("program.exe holds %q, %v", content, err)
	}
}
