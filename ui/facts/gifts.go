package facts

import (
	"fmt"
	"slices"
	"strings"

	"hush/runner"
	"hush/vault"
)

// The most secrets that get a row each, and the most names in a summary.
const briefRows, usualRows, namesInSummary = 3, 12, 3

// CanStandIn reports whether a stand-in can work for a secret.
func CanStandIn(gift runner.Gift) bool { return gift.NoStandIn == "" }

// SwitchStandIns turns on every stand-in that can work or, if all are on, turns
// them off. It returns why a secret is left with its real value, if one is.
func SwitchStandIns(plan *runner.Plan, switches map[string]bool) (note string) {
	on := slices.ContainsFunc(plan.Gives, func(gift runner.Gift) bool { return CanStandIn(gift) && !gift.GetsStandIn(switches) })
	for _, gift := range plan.Gives {
		switch {
		case CanStandIn(gift):
			switches[gift.Name] = on
		case on && !gift.Plain && note == "":
			note = "No stand-in for " + gift.Name + ": " + gift.NoStandIn + "."
		}
	}
	return note
}

func (w *writer) hasStandIn(gift runner.Gift) bool { return gift.GetsStandIn(w.standIns) }

func (w *writer) gifts(label string) {
	var real, standIns, plain []runner.Gift
	for _, gift := range w.plan.Gives {
		switch {
		case gift.Plain:
			plain = append(plain, gift)
		case w.hasStandIn(gift):
			standIns = append(standIns, gift)
		default:
			real = append(real, gift)
		}
	}
	defer w.labelFrom(len(w.Rows), label)
	total, secrets := len(w.plan.Gives), len(real)+len(standIns)
	switch {
	case total == 0:
		w.add("", Quiet, "no stored value")
	case w.length == Whole || w.plan.Kind == runner.HTTP || total <= briefRows:
		w.each(real, standIns, plain)
	case w.length == Usual && secrets <= usualRows:
		w.each(real, standIns)
		w.sumUp(plain, Quiet, "· %d plain")
	default:
		w.sumUp(real, Warning, "◆ %d × REAL VALUE")
		w.sumUp(standIns, Safe, "◇ %d × stand-in")
		w.sumUp(plain, Quiet, "· %d plain")
	}
}

func (w *writer) each(groups ...[]runner.Gift) {
	const widestAligned = 24
	width := 0
	for _, gifts := range groups {
		for _, gift := range gifts {
			width = min(max(width, len(gift.Name)), widestAligned)
		}
	}
	for _, gifts := range groups {
		for _, gift := range gifts {
			w.gift(gift, fmt.Sprintf("%-*s  ", width, gift.Name))
		}
	}
}

func (w *writer) gift(gift runner.Gift, name string) {
	switch {
	case w.plan.Kind == runner.HTTP && gift.Plain:
		w.vital("", Quiet, "· "+name+"in "+strings.Join(gift.Places, ", "))
	case w.plan.Kind == runner.HTTP:
		w.vital("", Warning, "◆ "+name+"in "+strings.Join(gift.Places, ", "))
	case gift.Plain:
		w.add("", Quiet, "· "+name+"plain"+way(gift)+w.origin(gift))
	case w.hasStandIn(gift) && w.length == Whole:
		w.add("", Safe, "◇ "+name+"stand-in, swapped for "+strings.Join(gift.Hosts, ", ")+w.origin(gift))
	case w.hasStandIn(gift):
		w.add("", Safe, "◇ "+name+"stand-in; the real value is not given")
	case gift.NoStandIn != "" && w.length == Whole:
		w.add("", Warning, "◆ "+name+"REAL VALUE"+way(gift)+w.origin(gift)+"; no stand-in: "+gift.NoStandIn)
	default:
		w.add("", Warning, "◆ "+name+"REAL VALUE"+way(gift)+w.origin(gift))
	}
}

func (w *writer) origin(gift runner.Gift) string {
	if len(w.plan.Layers.Sets) < 2 || w.length == Brief {
		return ""
	}
	return " from " + gift.Set
}

func way(gift runner.Gift) string {
	switch {
	case gift.OnStdin && gift.AsFile:
		return " on stdin and in a file"
	case gift.OnStdin:
		return " on stdin"
	case gift.AsFile:
		return " in a file"
	}
	return ""
}

func (w *writer) sumUp(gifts []runner.Gift, tone Tone, format string) {
	if len(gifts) == 0 {
		return
	}
	var names []string
	for _, gift := range gifts {
		names = append(names, gift.Name)
	}
	w.add("", tone, fmt.Sprintf(format, len(gifts))+": "+vault.AtMost(namesInSummary, names))
}
