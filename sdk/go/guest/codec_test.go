package guest

import (
	"testing"

	"github.com/spanseal/spanseal/sdk/go/internal/codectest"
)

func TestCodecsAgreeWithEncodingJSON(t *testing.T) {
	codectest.Agree(t, readAbiSearchInput, writeAbiSearchInput)
	codectest.Agree(t, readAbiSearchOutput, writeAbiSearchOutput)
	codectest.Agree(t, readAbiIndexInput, writeAbiIndexInput)
	codectest.Agree(t, readAbiIndexOutput, writeAbiIndexOutput)
	codectest.Agree(t, readAbiExtractInput, writeAbiExtractInput)
	codectest.Agree(t, readAbiExtractOutput, writeAbiExtractOutput)
	codectest.Agree(t, readAbiReasonInput, writeAbiReasonInput)
	codectest.Agree(t, readAbiReasonOutput, writeAbiReasonOutput)
	codectest.Agree(t, readAbiCheckInput, writeAbiCheckInput)
	codectest.Agree(t, readAbiCheckOutput, writeAbiCheckOutput)
	codectest.Agree(t, readAbiHTTPRequest, writeAbiHTTPRequest)
}
