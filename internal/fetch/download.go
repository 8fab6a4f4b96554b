package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"time"

	getter "github.com/hashicorp/go-getter/v2"

	"tfknown-ls/internal/modcache"
)

// The limits on one package.
const (
	downloadTimeout = 10 * time.Minute
	maxDownloadSize = 256 << 20
	maxUnpackedSize = 1 << 30
	maxFiles        = 100_000
)

// brokenTransfer matches the failures that the HTTP client's own retries do not cover: those in
// the middle of a body, and git's.
var brokenTransfer = regexp.MustCompile(`(?i)unexpected EOF|early EOF|connection reset|RPC failed|returned error: (5\d\d|429)`)

// location is where the files of a package are.
type location struct {
	modcache.Source
	// isArchive means that URL is a plain address of an archive in any format, as a registry may say.
	// Its token, if any, goes with the request.
	isArchive bool
	token     string
}

// download puts what lies at a location into the cache, as the files of a package.
func (f *fetcher) download(ctx context.Context, wanted modcache.Package, from location) (modcache.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		record, err := f.downloadOnce(ctx, wanted, from)
		if err == nil {
			f.mutex.Lock()
			defer f.mutex.Unlock()
			f.result.Downloaded++
			f.result.Changed = append(f.result.Changed, f.store.Folder(record))
			return record, nil
		}
		if attempt > retries || !brokenTransfer.MatchString(err.Error()) {
			return record, withoutSecrets(err, from.Package)
		}
		select {
		case <-ctx.Done():
			return record, ctx.Err()
		case <-time.After(retryWait << attempt):
		}
	}
}

func (f *fetcher) downloadOnce(ctx context.Context, wanted modcache.Package, from location) (modcache.Record, error) {
	if err := ctx.Err(); err != nil {
		return modcache.Record{}, err
	}
	scratch, err := os.MkdirTemp(f.store.Scratch(), "")
	if err != nil {
		return modcache.Record{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a later fetch sweeps up what stays

	dir := filepath.Join(scratch, "package")
	if from.isArchive {
		err = getArchive(ctx, f.transport, from, scratch, dir)
	} else {
		_, err = f.getter(scratch).Get(ctx, &getter.Request{Src: from.URL, Dst: dir, GetMode: getter.ModeDir})
	}
	if err != nil {
		return modcache.Record{}, err
	}
	// A registry may name the folder by a pattern, as in archive.tar.gz//*.
	subdirs, _ := fs.Glob(os.DirFS(dir), cmp.Or(from.Subdir, ".")) // a malformed pattern matches nothing
	if len(subdirs) != 1 {
		return modcache.Record{}, fmt.Errorf("the download has %d folders that match %q", len(subdirs), from.Subdir)
	}
	record := modcache.Record{IsBranch: isOnBranch(dir)}
	name, err := f.store.keep(dir, wanted)
	record.Dir = path.Join(name, subdirs[0])
	return record, err
}

// getter returns a client for the git and HTTP sources that the engines take.
func (f *fetcher) getter(scratch string) *getter.Client {
	shorthands := []getter.Detector{new(getter.GitHubDetector), new(getter.GitDetector)}
	return &getter.Client{
		Getters: []getter.Getter{
			&gitGetter{getter.GitGetter{Detectors: shorthands}, f.Environ, scratch},
			&getter.HttpGetter{
				Client: newClient(sizeLimit{f.transport}), Netrc: true, DoNotCheckHeadFirst: true, XTerraformGetLimit: 10,
			},
		},
		Decompressors:   getter.LimitedDecompressors(maxFiles, maxUnpackedSize),
		DisableSymlinks: true,
	}
}
