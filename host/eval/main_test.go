package eval_test

import (
	"testing"

	"github.com/spanseal/spanseal/host/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.WithoutModels()
	m.Run()
}
