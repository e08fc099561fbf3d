package report

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
	tebibyte = 1 << 40
)

// amount keeps about three digits.
func amount(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	if value > 0 && value < 0.005 {
		return "<0.01"
	}
	decimals := 1
	if value < 10 {
		decimals = 2
	}
	digits := strconv.FormatFloat(value, 'f', decimals, 64)
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}

func cpuAmount(milli int64) string {
	if 0 < milli && milli < 1000 {
		return fmt.Sprintf("%dm", milli)
	}
	return fmt.Sprint(float64(milli) / 1000)
}

// memoryAmount is in Gi where that loses little: from 10Gi on, and for whole halves from 1Gi on.
func memoryAmount(size int64) string {
	isRound := size >= gibibyte && size%(gibibyte/2) == 0
	if isRound || size >= 10*gibibyte {
		return amount(float64(size)/gibibyte) + "Gi"
	}
	return amount(float64(size)/mebibyte) + when(size > 0, "Mi")
}
