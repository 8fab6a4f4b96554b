package lsp

import (
	"path"
	"runtime"
	"strings"

	"go.lsp.dev/uri"
)

// platform converts between URIs and the paths of one kind of system.
type platform uri.Platform

var hostPlatform = func() platform {
	if runtime.GOOS == "windows" {
		return platform(uri.PlatformWindows)
	}
	return platform(uri.PlatformPOSIX)
}()

// path returns the clean, absolute path of a file URI. Other schemes, such as git and untitled,
// name nothing that a plan would read.
func (p platform) path(address uri.URI) (string, bool) {
	if !address.IsFile() {
		return "", false
	}
	name := path.Clean("/" + address.Path())
	host := address.Authority()
	if host == "localhost" {
		host = ""
	}
	if uri.Platform(p) != uri.PlatformWindows {
		return name, host == ""
	}
	switch {
	case host != "":
		name = "//" + host + name
	case len(name) >= 3 && name[2] == ':':
		// Editors spell the drive in either case, and the system in upper case.
		name = strings.ToUpper(name[1:3]) + path.Clean("/"+name[3:])
	default:
		return "", false
	}
	return strings.ReplaceAll(name, "/", `\`), true
}

func (p platform) uri(path string) uri.URI { return uri.FileFor(uri.Platform(p), path) }
