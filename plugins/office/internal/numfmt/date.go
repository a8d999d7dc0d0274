package numfmt

import (
	"math"
	"time"
)

// Epoch is the day from which a workbook counts.
type Epoch int

// The epochs.
const (
	// Excel1900 counts 1 January 1900 as day 1, and has a 29 February in that year.
	Excel1900 Epoch = iota
	// Plain1900 is LibreOffice's. It agrees with Excel's from March 1900 on.
	Plain1900
	Mac1904
)

const secondsPerDay = 24 * 60 * 60

// zero returns the time in Unix seconds from which a value counts.
func (e Epoch) zero(value float64) int64 {
	const december30of1899, falseLeapDay, daysTo1904 = -25569, 60, 1462
	switch {
	case e == Mac1904:
		return (december30of1899 + daysTo1904) * secondsPerDay
	case e == Excel1900 && value >= 1 && value < falseLeapDay:
		return (december30of1899 + 1) * secondsPerDay
	}
	return december30of1899 * secondsPerDay
}

// Serial returns the value that stands for a time.
func (e Epoch) Serial(t time.Time) float64 {
	return float64(t.UnixMilli()-1000*e.zero(0)) / (1000 * secondsPerDay)
}

func (s *section) date(value float64, epoch Epoch) string {
	const firstDay, lastDay, maxPlaces = -693593, 2958465, 6 // the years 1 and 9999
	if value < firstDay || value >= lastDay+1 {
		return Overflow
	}
	shown := make([]byte, 0, 64)
	if s.has(elapsed) && value < 0 {
		shown, value = append(shown, '-'), -value
	}
	// Seconds are rounded to the places shown, and larger units are cut off.
	places := min(count(s.tokens, digit), maxPlaces)
	scale := math.Pow10(places)
	ticks := math.Round(value * secondsPerDay * scale)
	seconds := math.Floor(ticks / scale)
	part := padded(int(ticks-float64(seconds*scale)), places)
	moment := time.Unix(epoch.zero(value)+int64(seconds), 0).UTC()
	for _, t := range s.tokens {
		switch t.kind {
		case calendar:
			t.text = s.field(t.text, moment)
		case elapsed:
			t.text = padded(int(seconds)/unitSeconds[t.text[0]], len(t.text))
		case halfDay:
			t.text = halfOfDay(t.text, moment)
		case digit:
			t.text, part = cutRune(part)
		}
		shown = append(shown, t.text...)
	}
	return string(shown)
}

var unitSeconds = map[byte]int{'h': 3600, 'm': 60, 's': 1}

func halfOfDay(code string, moment time.Time) string {
	if len(code) == len("A/P") {
		half := 2 * (moment.Hour() / 12)
		return code[half : half+1]
	}
	return moment.Format("PM")
}

func (s *section) field(code string, moment time.Time) string {
	width := len(code)
	switch code[0] {
	case 'y':
		if width <= 2 {
			return padded(moment.Year()%100, 2)
		}
		return padded(moment.Year(), 4)
	case 'm':
		if width == 5 {
			return moment.Month().String()[:1]
		}
		return numberOrName(int(moment.Month()), moment.Month().String(), width)
	case 'd':
		return numberOrName(moment.Day(), moment.Weekday().String(), width)
	case 'h':
		if s.has(halfDay) {
			return padded((moment.Hour()+11)%12+1, min(width, 2))
		}
		return padded(moment.Hour(), min(width, 2))
	case 'n':
		return padded(moment.Minute(), width)
	}
	return padded(moment.Second(), min(width, 2))
}

func numberOrName(number int, name string, width int) string {
	switch width {
	case 1, 2:
		return padded(number, width)
	case 3:
		return name[:3]
	}
	return name
}

// IsDate reports whether the format shows numbers as dates or times.
func (f *Format) IsDate() bool { return len(f.numbers) > 0 && f.numbers[0].has(calendar) }
