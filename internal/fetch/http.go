package fetch

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	requestTimeout = 30 * time.Second
	retries        = 2
	retryWait      = 200 * time.Millisecond
)

// newClient returns a client that tries again after a network error or a busy server's answer.
func newClient(transport http.RoundTripper) *http.Client {
	client := retryablehttp.NewClient()
	client.HTTPClient = &http.Client{Transport: transport}
	client.RetryMax, client.RetryWaitMin = retries, retryWait
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	return client.StandardClient()
}

// sizeLimit fails the reading of a body that is over the limit for a download.
type sizeLimit struct{ next http.RoundTripper }

func (s sizeLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxDownloadSize)
	}
	return response, err
}

// authorized adds a token to the requests for one origin. Were it set on the first request, a
// redirect would carry it to other ports and subdomains.
type authorized struct {
	next   http.RoundTripper
	origin *url.URL
	token  string
}

func (a authorized) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.token != "" && request.URL.Scheme == a.origin.Scheme && request.URL.Host == a.origin.Host {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	return a.next.RoundTrip(request)
}

// cancellable binds the requests of a library that takes no context to one.
type cancellable struct {
	next http.RoundTripper
	ctx  context.Context
}

func (c cancellable) RoundTrip(request *http.Request) (*http.Response, error) {
	return c.next.RoundTrip(request.WithContext(c.ctx))
}
