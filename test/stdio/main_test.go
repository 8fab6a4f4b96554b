package stdio

import (
	"testing"

	"tfknown-ls/internal/testing/gittest"
)

func TestMain(m *testing.M) {
	gittest.LeavePipeline()
	m.Run()
}
