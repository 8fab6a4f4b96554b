//go:build unix

package action

import (
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

func TestMain(m *testing.M) {
	gittest.LeavePipeline()
	m.Run()
}
