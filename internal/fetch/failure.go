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
	{regexp.MustCompile(`git must be available`), "Install git."},
	{regexp.MustCompile(`pathspec|reference is not a tree|unable to read tree`), "Check the ref in the module's source."},
	{regexp.MustCompile(`(?i)resolve host|no such host|to connect|connect:|connection (refused|reset|closed)|unreachable|timed out|timeout|(code|error): (5\d\d|429)|answered (5\d\d|429)`), "Check the network and any proxy, and fetch again."},
	{regexp.MustCompile(`git\S* exited`), "Check the address, and that `git clone` of it works here without asking for a password."},
	{regexp.MustCompile(`code: 40[13]`), "Put the host's credentials in ~/.netrc."},
	{regexp.MustCompile(`code: 404|no source URL`), "Check the module's source."},
}

var (
	// Credentials stand before the host of a URL, or in its query.
	urlSecrets = regexp.MustCompile(`(://)[^/\s]*@|\?[^\s"']+`)
	gitChatter = regexp.MustCompile(`Cloning into '.*|Please make sure you have the correct access rights\s+and the repository exists\.`)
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
	failure := Failure{wanted.String(), cause, cureFor(err, cause), hasOlderCopy}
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
