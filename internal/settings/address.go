package settings

import (
	"net/url"
	"path"
	"strings"
)

// SourceAddress is a remote module source without the differences between its spellings: init
// records "github.com/a/b" as "git::https://github.com/a/b.git", and adds the registry's host.
type SourceAddress struct {
	Repository, Subdir, Query string
}

// ParseSourceAddress reads the source of a module call.
func ParseSourceAddress(written string) SourceAddress {
	rest, query, _ := strings.Cut(written, "?")
	if values, err := url.ParseQuery(query); err == nil {
		query = values.Encode()
	}
	for _, prefixEnd := range []string{"::", "://"} {
		if _, after, found := strings.Cut(rest, prefixEnd); found {
			rest = after
		}
	}
	rest, subdir, _ := strings.Cut(rest, "//")
	host, location, _ := strings.Cut(rest, "/")
	host = strings.Replace(host[strings.LastIndex(host, "@")+1:], ":", "/", 1)
	switch host = strings.ToLower(host); {
	case host == "registry.terraform.io", host == "registry.opentofu.org":
		host = ""
	case host == "github.com", host == "bitbucket.org":
		// These shorthands may name a subfolder with a single slash.
		if parts := strings.SplitN(location, "/", 3); len(parts) == 3 {
			location, subdir = path.Join(parts[0], parts[1]), path.Join(parts[2], subdir)
		}
	case strings.HasSuffix(host, ".amazonaws.com"):
		// The bucket may stand in the host or in the path.
		bucket, _, found := strings.Cut(host, ".s3")
		if host = "s3"; found {
			host += "/" + bucket
		}
	}
	repository := strings.TrimSuffix(strings.ToLower(path.Join(host, location)), ".git")
	return SourceAddress{repository, path.Clean(subdir), query}
}
