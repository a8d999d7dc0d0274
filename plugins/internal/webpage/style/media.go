package style

import (
	"strconv"
	"strings"
)

// screenWidth is that of the window in which a page is imagined, in pixels.
const screenWidth = 1280

// applies reports whether the rules within an at-rule hold.
func applies(name, condition string) bool {
	switch name {
	case "@media":
		return OnScreen(condition)
	case "@supports":
		return !strings.HasPrefix(strings.TrimSpace(condition), "not")
	}
	return name == "@layer"
}

// OnScreen reports whether a list of media queries holds on a desktop's screen.
func OnScreen(queries string) bool {
	for query := range strings.SplitSeq(strings.ToLower(queries), ",") {
		query, negated := strings.CutPrefix(strings.TrimSpace(query), "not ")
		holds := true
		for test := range strings.SplitSeq(strings.TrimPrefix(query, "only "), " and") {
			holds = holds && passes(strings.ReplaceAll(strings.Trim(test, " ()"), " ", ""))
		}
		if holds != negated {
			return true
		}
	}
	return false
}

func passes(test string) bool {
	switch test {
	case "", "all", "screen", "orientation:landscape", "hover:hover", "pointer:fine", "prefers-color-scheme:light":
		return true
	}
	test = strings.Replace(test, "device-", "", 1)
	for _, prefix := range []string{"min-width:", "width>=", "width>", "max-width:", "width<=", "width<"} {
		if limit, ok := strings.CutPrefix(test, prefix); ok {
			size, ok := pixels(limit)
			if prefix == "min-width:" || strings.Contains(prefix, ">") {
				return ok && screenWidth >= size
			}
			return ok && screenWidth <= size
		}
	}
	return false
}

var units = map[string]float64{"": 1, "px": 1, "pt": 4.0 / 3, "em": 16, "rem": 16, "%": 0.16, "cm": 38, "mm": 3.8, "in": 96, "vw": 12.8, "vh": 8}

// pixels reads a length, roughly.
func pixels(length string) (float64, bool) {
	unit := strings.TrimLeft(length, "+-0123456789.")
	if len(unit) == len(length) {
		return 0, false
	}
	number, err := strconv.ParseFloat(length[:len(length)-len(unit)], 64)
	return number * units[unit], err == nil && units[unit] != 0
}

func atMost(length string, limit float64) bool {
	size, ok := pixels(length)
	return ok && size <= limit
}
