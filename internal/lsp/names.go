package lsp

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"tfknown-ls/internal/analysis"
	"tfknown-ls/internal/files"
	"tfknown-ls/internal/unit"
)

// shortName names a path from the workspace folder that holds it, or else by its last two parts.
func shortName(folders []string, path string) string {
	for _, folder := range folders {
		relative, err := filepath.Rel(folder, path)
		if err != nil || !filepath.IsLocal(relative) {
			continue
		}
		if len(folders) > 1 || relative == "." {
			relative = filepath.Join(filepath.Base(folder), relative)
		}
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
}

func (t *texts) shortName(path string) string { return shortName(t.snapshot.Options().Folders, path) }

// name names a file or folder that a root reads. One in a downloaded module is named by the module's
// source, such as terraform-aws-modules/vpc/aws/main.tf, and not by where the download lies.
func (v *view) name(ctx context.Context, root unit.Root, name string) string {
	inWorkspace := slices.ContainsFunc(v.snapshot.Options().Folders, func(folder string) bool { return files.Within(folder, name) })
	if inWorkspace && !v.snapshot.Skips(name) {
		return v.shortName(name)
	}
	if v.sources[root] == nil {
		if target, err := v.snapshotFor(root.Dir).Target(root); err == nil {
			v.sources[root] = analysis.RemoteSources(ctx, target)
		}
	}
	for dir := range files.Ancestors(name) {
		if source, found := v.sources[root][dir]; found {
			return path.Join(plainSource(source), files.Relative(dir, name))
		}
	}
	return v.shortName(name)
}

// plainSource keeps the host and path of a module's source. The rest may hold a token.
func plainSource(source string) string {
	source, _, _ = strings.Cut(source, "?")
	for _, prefixEnd := range []string{"::", "://", "@"} {
		if at := strings.LastIndex(source, prefixEnd); at >= 0 {
			source = source[at+len(prefixEnd):]
		}
	}
	return source
}

// place names the first line of a span, and gives the link to it.
func (v *view) place(ctx context.Context, root unit.Root, span hcl.Range) link {
	return link{
		label:  fmt.Sprintf("%s:%d", v.name(ctx, root, span.Filename), span.Start.Line),
		target: fmt.Sprintf("%s#L%d", hostPlatform.uri(span.Filename), span.Start.Line),
	}
}

// abridge lists the first few names, and counts the rest.
func abridge(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}
