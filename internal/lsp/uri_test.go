package lsp

import (
	"testing"

	"go.lsp.dev/uri"
)

func TestPathsAndURIs(t *testing.T) {
	const windows, posix = platform(uri.PlatformWindows), platform(uri.PlatformPOSIX)
	for _, test := range []struct {
		platform            platform
		sent, path, replied string
	}{
		{windows, "file:///c%3A/infra/main.tf", `C:\infra\main.tf`, "file:///c%3A/infra/main.tf"},
		{windows, "file:///C:/infra/main.tf", `C:\infra\main.tf`, "file:///c%3A/infra/main.tf"},
		{windows, "file:///d:/My%20Infra/caf%C3%A9/../a.tf", `D:\My Infra\a.tf`, "file:///d%3A/My%20Infra/a.tf"},
		{windows, "file:///c:/", `C:\`, "file:///c%3A/"},
		{windows, "file:///c:/infra/", `C:\infra`, "file:///c%3A/infra"},
		{windows, "file://server/share/main.tf", `\\server\share\main.tf`, "file://server/share/main.tf"},
		{windows, "file://wsl.localhost/Debian/home/a.tf", `\\wsl.localhost\Debian\home\a.tf`, "file://wsl.localhost/Debian/home/a.tf"},
		{windows, "file:///no/drive.tf", "", ""},
		{posix, "file:///ws@1%20%C3%A9/a%23(1).tf", "/ws@1 é/a#(1).tf", "file:///ws%401%20%C3%A9/a%23%281%29.tf"},
		{posix, "file:///infra//prod/", "/infra/prod", "file:///infra/prod"},
		{posix, "file://localhost/infra/a.tf", "/infra/a.tf", "file:///infra/a.tf"},
		{posix, "file://elsewhere/infra/a.tf", "", ""},
		{posix, "git:/infra/a.tf?ref=HEAD", "", ""},
		{posix, "untitled:Untitled-1", "", ""},
	} {
		path, ok := test.platform.path(uri.MustParse(test.sent))
		if ok != (test.path != "") || ok && path != test.path {
			t.Errorf("path(%s) = %q, %v; want %q", test.sent, path, ok, test.path)
		}
		if ok && string(test.platform.uri(path)) != test.replied {
			t.Errorf("uri(%s) = %s, want %s", path, test.platform.uri(path), test.replied)
		}
	}
}
