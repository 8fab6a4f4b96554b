package gittest

import (
	"os"
	"regexp"
	"strings"
)

var pipelineVariable = regexp.MustCompile(`^(CI$|CI_|GITHUB_|BUILDKITE|BITBUCKET_|SYSTEM_PULLREQUEST_|BUILD_SOURCE|CHANGE_TARGET$|BASE_BRANCH_NAME$)`)

// LeavePipeline unsets the variables of the CI service that runs the tests. A server or command that
// inherited them would choose another base than it does on a developer's machine. Call it in TestMain.
func LeavePipeline() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); pipelineVariable.MatchString(name) {
			_ = os.Unsetenv(name)
		}
	}
}
