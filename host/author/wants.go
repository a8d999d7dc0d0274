package author

import (
	"fmt"
	"strings"

	"github.com/spanseal/spanseal/abi"
)

// Wants words the capabilities that a description asks for, one to a line.
func Wants(wants abi.Grants) (lines []string) {
	for _, http := range wants.HTTP {
		line := "HTTP to " + http.Host
		if http.Host == "*" {
			line = "HTTP to hosts that the operator chooses"
		}
		lines = append(lines, line+detail("methods", http.Methods)+detail("ports", http.Ports)+detail("private addresses", http.Addresses))
	}
	for _, secret := range wants.Secrets {
		lines = append(lines, strings.TrimSuffix("the secret "+secret.Name+" for "+secret.Host, " for "))
	}
	for _, folder := range wants.Folders {
		lines = append(lines, "a folder at "+folder.Mount)
	}
	if wants.Clock {
		lines = append(lines, "the real time")
	}
	if wants.Wait {
		lines = append(lines, "to really wait")
	}
	if lines == nil {
		return []string{"nothing"}
	}
	return lines
}

func detail[T any](name string, values []T) string {
	if len(values) == 0 {
		return ""
	}
	return fmt.Sprintf(", %s %v", name, values)
}
