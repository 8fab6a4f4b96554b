package oracle

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
)

const callerIdentity = `<GetCallerIdentityResponse><GetCallerIdentityResult>` +
	`<Account>123456789012</Account><UserId>EXAMPLE</UserId><Arn>arn:aws:iam::123456789012:user/example</Arn>` +
	`</GetCallerIdentityResult></GetCallerIdentityResponse>`

// startCloud serves, on loopback, the one request without which the AWS provider will not plan.
func startCloud() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if request, err := io.ReadAll(r.Body); err != nil || !bytes.Contains(request, []byte("GetCallerIdentity")) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, callerIdentity) // the provider reports a broken reply
	}))
}

// cloudEnvironment holds placeholder settings, so that no provider looks for real credentials.
func cloudEnvironment(endpoint string) []string {
	return []string{
		"AWS_ENDPOINT_URL=" + endpoint,
		"AWS_REGION=us-east-1",
		"AWS_ACCESS_KEY_ID=example",
		"AWS_SECRET_ACCESS_KEY=example",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_MAX_ATTEMPTS=1",
		`GOOGLE_CREDENTIALS={"type": "service_account"}`,
		"GOOGLE_PROJECT=example-project",
		"GOOGLE_REGION=us-central1",
	}
}
