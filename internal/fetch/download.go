package fetch

import (
	"context"
	"fmt"
	"os"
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

// download puts what lies at a location into the cache, as the files of a package.
func (f *fetcher) download(ctx context.Context, wanted modcache.Package, location modcache.Source) (modcache.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	for attempt := 1; ; attempt++ {
		record, err := f.downloadOnce(ctx, wanted, location)
		if err == nil {
			f.mutex.Lock()
			f.result.Downloaded++
			f.mutex.Unlock()
		}
		if err == nil || attempt > retries || !brokenTransfer.MatchString(err.Error()) {
			return record, err
		}
		select {
		case <-ctx.Done():
			return record, ctx.Err()
		case <-time.After(retryWait << attempt):
		}
	}
}

func (f *fetcher) downloadOnce(ctx context.Context, wanted modcache.Package, location modcache.Source) (modcache.Record, error) {
	if err := ctx.Err(); err != nil {
		return modcache.Record{}, err
	}
	scratch, err := os.MkdirTemp(f.store.Scratch(), "")
	if err != nil {
		return modcache.Record{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a later fetch sweeps up what stays

	client := getter.Client{
		Getters: []getter.Getter{
			&gitGetter{getter.GitGetter{Detectors: []getter.Detector{new(getter.GitHubDetector), new(getter.GitDetector)}}},
			&getter.HttpGetter{Client: newClient(sizeLimit{f.transport}), Netrc: true, DoNotCheckHeadFirst: true, XTerraformGetLimit: 10},
		},
		Decompressors:   getter.LimitedDecompressors(maxFiles, maxUnpackedSize),
		DisableSymlinks: true,
	}
	dir := filepath.Join(scratch, "package")
	if _, err := client.Get(ctx, &getter.Request{Src: location.URL, Dst: dir, GetMode: getter.ModeDir}); err != nil {
		return modcache.Record{}, err
	}
	if info, err := os.Stat(filepath.Join(dir, location.Subdir)); err != nil || !info.IsDir() {
		return modcache.Record{}, fmt.Errorf("the download has no folder %q", location.Subdir)
	}
	record := modcache.Record{IsBranch: isOnBranch(dir)}
	name, err := f.store.keep(dir, wanted)
	record.Dir = filepath.ToSlash(filepath.Join(name, location.Subdir))
	return record, err
}
