package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"tfknown-ls/internal/modcache"
)

// Failure is a module that could not be fetched. Its text holds no credentials.
type Failure struct {
	Source, Cause, Cure string
	// Key is that of the package, or empty for a source that is not valid.
	Key string
	// HasOlderCopy means that the cache still serves what an earlier fetch brought.
	HasOlderCopy bool
}

func (f Failure) String() string {
	if f.HasOlderCopy {
		return fmt.Sprintf("cannot refresh %s, so the cached copy stays: %s. %s", f.Source, f.Cause, f.Cure)
	}
	return fmt.Sprintf("cannot fetch %s: %s. %s", f.Source, f.Cause, f.Cure)
}

// curable is an error whose cure is known where it arises.
type curable struct {
	error
	cure string
}

const (
	otherWays     = "Run `terraform init`, or map the source to a local checkout with module_source in .tfknown.hcl."
	maxCauseBytes = 400
)

// cures has the cure for what git and go-getter say, which come as text alone. The first match holds.
var cures = []struct {
	symptom *regexp.Regexp
	cure    string
}{
	{regexp.MustCompile(`^git checkout failed|Remote branch .* not found`), "Check the ref in the module's source."},
	{
		regexp.MustCompile(`(?i)resolve host|no such host|to connect|connect:|connection (refused|reset|closed)|` +
			`unreachable|timed out|timeout|(code:|error:|answered) (5\d\d|429)`),
		"Check the network and any proxy, and fetch again.",
	},
	{
		regexp.MustCompile(`^git \S+ failed`),
		"Check the address, and that `git clone` of it works here without asking for a password.",
	},
	{regexp.MustCompile(`code: 40[13]`), "Put the host's credentials in ~/.netrc."},
	{regexp.MustCompile(`code: 404|no source URL`), "Check the module's source."},
}

var (
	// Credentials stand before the host of a URL, or in its query. Git prints them decoded, so they may hold a /.
	urlSecrets = regexp.MustCompile(`(://)\S*@|\?[^\s"']+`)
	gitChatter = regexp.MustCompile(`fatal: |Please make sure you have the correct access rights\s+and the repository exists\.`)
)

func newFailure(wanted modcache.Package, err error, hasOlderCopy bool) Failure {
	cause := err.Error()
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		cause = fmt.Sprintf("the archive is over the limit of %d MiB", maxDownloadSize>>20)
	} else if errors.Is(err, context.DeadlineExceeded) {
		cause = "it timed out"
	}
	cause = urlSecrets.ReplaceAllString(gitChatter.ReplaceAllString(cause, ""), "$1")
	cause = strings.TrimSuffix(strings.Join(strings.Fields(cause), " "), ".")
	failure := Failure{wanted.String(), cause, cureFor(err, cause), wanted.Key(), hasOlderCopy}
	if len(cause) > maxCauseBytes {
		failure.Cause = strings.ToValidUTF8(cause[:maxCauseBytes], "") + "…"
	}
	return failure
}

func cureFor(err error, cause string) string {
	if known, found := errors.AsType[curable](err); found {
		return known.cure
	}
	for _, entry := range cures {
		if entry.symptom.MatchString(cause) {
			return entry.cure
		}
	}
	return otherWays
}

// redacted is an error with other text.
type redacted struct {
	error
	text string
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.error }

// withoutSecrets hides the credentials of an address wherever an error quotes them, as a server's answer may.
func withoutSecrets(err error, address modcache.Package) error {
	text := err.Error()
	for _, secret := range address.Secrets() {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return redacted{err, text}
}
