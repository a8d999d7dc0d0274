package codec_test

import _ "github.com/spanseal/spanseal/sdk/go/internal/codectest" // fixes the property tests' seed
