// Package fetch downloads remote modules into the cache. No other package uses the network.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"sync"

	"github.com/hashicorp/go-cleanhttp"
	"golang.org/x/sync/errgroup"

	"tfknown-ls/internal/modcache"
)

const parallelDownloads = 8

// Options says how to fetch.
type Options struct {
	// Environ holds the NAME=VALUE entries that give tokens and name the engine's CLI configuration.
	Environ []string
	// Refresh downloads even what is in the cache under a fixed version, tag or URL.
	Refresh bool
	// Newer also brings the newest release of each remote module in which a plan fails.
	Newer bool
	// Dir, if set, is the folder from which messages name files.
	Dir string
	// Progress, if set, is called before the first download and after each package, one call at a
	// time. The total grows as nested modules come to light.
	Progress func(done, total int)

	// transport lets a test trust its own server's certificate.
	transport http.RoundTripper
}

// Result is the outcome of a fetch.
type Result struct {
	// Ready counts the packages that are now in the cache, and Downloaded the downloads.
	Ready, Downloaded int
	// Failures are in a stable order.
	Failures []Failure
	// Notes tell of what was passed over and is no failure, such as a source that only init can download.
	Notes []string
	// Changed has the paths that a snapshot must forget to see what was fetched.
	Changed []string
}

// fetcher is one run. It asks for nothing twice.
type fetcher struct {
	Options
	store    store
	registry *registry
	records  memo[string, modcache.Record]
	// asked has the keys of the packages that fetchAll was given.
	asked map[string]bool
	// unfetchable has the reason for each FILE:LINE whose source cannot be fetched.
	unfetchable map[string]error

	// mutex guards the rest while downloads run.
	mutex       sync.Mutex
	done, total int
	result      Result
}

func newFetcher(cache modcache.Cache, options Options) (*fetcher, error) {
	if cache == "" {
		return nil, errors.New("there is no cache folder: set " + modcache.Variable)
	}
	log.SetOutput(io.Discard) // service discovery logs each step there
	if options.transport == nil {
		transport := cleanhttp.DefaultPooledTransport()
		transport.ResponseHeaderTimeout = requestTimeout
		options.transport = transport
	}
	f := &fetcher{Options: options, store: store{cache}, asked: map[string]bool{}, unfetchable: map[string]error{}}
	f.registry = newRegistry(options.Environ, options.transport)
	return f, f.store.prepare()
}

// fetchAll brings the packages that it was not asked for before into the cache, and returns the
// paths that changed.
func (f *fetcher) fetchAll(ctx context.Context, wanted []modcache.Package) []string {
	var fresh []modcache.Package
	slices.SortFunc(wanted, func(a, b modcache.Package) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.URL, b.URL))
	})
	for _, one := range wanted {
		if !f.wasAskedFor(one) {
			f.asked[one.Key()], fresh = true, append(fresh, one)
		}
	}
	changedBefore := len(f.result.Changed)
	f.advance(0, len(fresh))
	failures := make([]error, len(fresh))
	var group errgroup.Group
	group.SetLimit(parallelDownloads)
	for i, one := range fresh {
		group.Go(func() error {
			_, failures[i] = f.fetch(ctx, one)
			f.advance(1, 0)
			return nil
		})
	}
	_ = group.Wait() // a failure stops no other download
	for i, err := range failures {
		isCached := err == nil
		if err != nil {
			_, isCached = f.store.findIntact(fresh[i])
		}
		if isCached {
			f.result.Ready++
		}
		if err != nil && ctx.Err() == nil {
			f.result.Failures = append(f.result.Failures, newFailure(fresh[i], err, isCached))
		}
	}
	return f.result.Changed[changedBefore:]
}

func (f *fetcher) wasAskedFor(one modcache.Package) bool { return f.asked[one.Key()] }

func (f *fetcher) advance(done, total int) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.done, f.total = f.done+done, f.total+total
	if f.Progress != nil && done+total > 0 {
		f.Progress(f.done, f.total)
	}
}

// fetch makes the record of a package current.
func (f *fetcher) fetch(ctx context.Context, wanted modcache.Package) (modcache.Record, error) {
	return f.records.get(wanted.Key(), func() (modcache.Record, error) {
		if !f.Refresh && !wanted.IsOpen() {
			if cached, isIntact := f.store.findIntact(wanted); isIntact && !cached.IsBranch {
				return cached, nil
			}
		}
		old, _ := f.store.find(wanted)
		record, err := f.obtain(ctx, wanted)
		if err != nil || record == old {
			return record, err
		}
		if err := f.store.remember(wanted, record); err != nil {
			return record, err
		}
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.result.Changed = append(f.result.Changed, f.store.RecordPath(wanted))
		return record, nil
	})
}

func (f *fetcher) obtain(ctx context.Context, wanted modcache.Package) (modcache.Record, error) {
	switch {
	case wanted.URL != "" && wanted.IsOpen():
		return f.fetchNewestTag(ctx, wanted)
	case wanted.URL != "":
		return f.download(ctx, wanted, location{Source: modcache.Source{Package: wanted}})
	}
	newest, err := f.registry.newest(ctx, wanted)
	if err != nil {
		return modcache.Record{}, err
	}
	// The engines ask for the version in this form, whether the registry lists v1.2 or 1.2.0.
	version := newest.String()
	if wanted.IsOpen() {
		wanted.Constraint = version
		record, err := f.fetch(ctx, wanted)
		record.Version = version
		return record, err
	}
	from, err := f.registry.location(ctx, wanted, version)
	if err != nil {
		return modcache.Record{}, err
	}
	record, err := f.download(ctx, wanted, from)
	record.IsBranch = false // a published version is fixed, wherever it lies
	return record, err
}

func (f *fetcher) fetchNewestTag(ctx context.Context, wanted modcache.Package) (modcache.Record, error) {
	scratch, err := os.MkdirTemp(f.store.Scratch(), "")
	if err != nil {
		return modcache.Record{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a later fetch sweeps up what stays
	remote, err := newGitRemote(wanted.Address(), f.Environ, scratch)
	if err != nil {
		return modcache.Record{}, err
	}
	listing, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	tags, err := remote.tags(listing)
	if err != nil {
		return modcache.Record{}, withoutSecrets(err, wanted)
	}
	// A ref that looks like a release may be a branch, in a repository with no such tags.
	tag := wanted.NewestTag(tags)
	if tag == "" {
		return modcache.Record{}, curable{errors.New("the repository has no such tag"), "Look for a newer release yourself."}
	}
	record, err := f.fetch(ctx, modcache.Package{URL: modcache.WithRef(wanted.URL, tag)})
	record.Version = tag
	return record, err
}

// memo computes each key's result once, however many ask at a time. Its zero value is empty.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}
