// Package fetch downloads remote modules into the cache. No other package uses the network.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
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
	// Changed has the paths that a snapshot must forget to see what was fetched.
	Changed []string
}

// Failure is a package that could not be fetched. Its text holds no credentials.
type Failure struct {
	Source, Cause, Cure string
	// HasOlderCopy means that the cache still serves what an earlier fetch brought.
	HasOlderCopy bool
}

func (f Failure) String() string {
	if f.HasOlderCopy {
		return fmt.Sprintf("cannot refresh %s, so the cached copy stays: %s. %s", f.Source, f.Cause, f.Cure)
	}
	return fmt.Sprintf("cannot fetch %s: %s. %s", f.Source, f.Cause, f.Cure)
}

// fetcher is one run. It asks for nothing twice.
type fetcher struct {
	Options
	store    store
	registry *registry
	records  memo[string, modcache.Record]
	// asked has the keys of the packages that fetchAll was given.
	asked map[string]bool

	// mutex guards the rest while downloads run.
	mutex       sync.Mutex
	done, total int
	result      Result
}

func newFetcher(cache modcache.Cache, options Options) (*fetcher, error) {
	if cache == "" {
		return nil, errors.New("there is no cache folder: set " + modcache.Variable)
	}
	prepareProcess()
	if options.transport == nil {
		transport := cleanhttp.DefaultPooledTransport()
		transport.ResponseHeaderTimeout = requestTimeout
		options.transport = transport
	}
	f := &fetcher{Options: options, store: store{cache}, asked: map[string]bool{}}
	f.registry = newRegistry(options.Environ, options.transport)
	return f, f.store.prepare()
}

// fetchAll brings the packages that it was not asked for before into the cache, and returns the
// paths that changed.
func (f *fetcher) fetchAll(ctx context.Context, wanted []modcache.Package) []string {
	var fresh []modcache.Package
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
			_, failures[i] = f.fetch(ctx, one, "")
			f.advance(1, 0)
			return nil
		})
	}
	_ = group.Wait() // a failure stops no other download
	for i, err := range failures {
		_, isCached := f.store.find(fresh[i])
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

// fetch makes the record of a package current. listed is the registry's own spelling of the
// version, where that is known already.
func (f *fetcher) fetch(ctx context.Context, wanted modcache.Package, listed string) (modcache.Record, error) {
	return f.records.get(wanted.Key(), func() (modcache.Record, error) {
		old, isCached := f.store.find(wanted)
		if isCached && !f.Refresh && !old.IsBranch && !wanted.IsOpen() {
			return old, nil
		}
		record, err := f.obtain(ctx, wanted, listed)
		if err != nil || isCached && record == old {
			return record, err
		}
		if err := f.store.remember(wanted, record); err != nil {
			return record, err
		}
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.result.Changed = append(f.result.Changed, f.store.RecordPath(wanted), f.store.Dir(record))
		return record, nil
	})
}

func (f *fetcher) obtain(ctx context.Context, wanted modcache.Package, listed string) (modcache.Record, error) {
	if wanted.URL != "" {
		return f.download(ctx, wanted, modcache.Source{Package: wanted})
	}
	if listed == "" {
		newest, err := f.registry.newest(ctx, wanted)
		if err != nil {
			return modcache.Record{}, err
		}
		if listed = newest.Original(); wanted.IsOpen() {
			wanted.Constraint = newest.String()
			return f.fetch(ctx, wanted, listed)
		}
	}
	location, err := f.registry.location(ctx, wanted.Registry, listed)
	if err != nil {
		return modcache.Record{}, err
	}
	record, err := f.download(ctx, wanted, location)
	record.IsBranch = false // a published version is fixed, wherever it lies
	return record, err
}

// memo computes each key's result once, however many ask at a time. Its zero value is empty.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}
