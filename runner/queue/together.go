package queue

import (
	"cmp"
	"errors"
	"slices"

	"hush/runner"
	"hush/runner/action"
	"hush/runner/action/use"
	"hush/runner/terms"
)

// joinUses gives the uses that one run waits for a single item, in the place of the first.
func joinUses(items []Item) (joined []Item) {
	for _, item := range items {
		i := slices.IndexFunc(joined, func(first Item) bool {
			return !first.Running && !item.Running && len(first.Parts) < use.MaxJoined && use.Together(first.Plan, item.Plan)
		})
		switch {
		case i < 0:
			joined = append(joined, item)
		case joined[i].Parts == nil:
			joined[i].Parts = []Item{joined[i], item}
		default:
			joined[i].Parts = append(joined[i].Parts, item)
		}
	}
	for i, item := range joined {
		if item.Parts != nil {
			plans := make([]*runner.Plan, len(item.Parts))
			for j, part := range item.Parts {
				plans[j] = part.Plan
			}
			joined[i].Plan = use.Join(plans)
		}
	}
	return joined
}

// resolveEach gives one answer to each part of an item. One part's grant may have let another go already.
func (q *Queue) resolveEach(parts []Item, answer runner.Answer) error {
	var failure error
	gone := ErrGone
	for _, part := range parts {
		own := answer
		if !slices.ContainsFunc(part.Plan.Covers, func(cover action.Cover) bool { return cover.Scope == answer.Scope }) {
			own.Scope = terms.Exact
		}
		if err := q.Resolve(part, own); !errors.Is(err, ErrGone) {
			failure, gone = cmp.Or(failure, err), nil
		}
	}
	return cmp.Or(failure, gone)
}
