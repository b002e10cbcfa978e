package queue

import (
	"slices"

	"hush/runner"
	"hush/runner/httpcall"
	"hush/sets"
)

// keptEnded is how many requests a queue remembers after their work is over.
const keptEnded = 5

// Ended is a request that was carried out, with what its caller got. Its plan has no sets and no body.
type Ended struct {
	Item
	Result  runner.Result
	Failure *runner.Failure
	// Output is the end of a command's masked output, or the start of a masked reply.
	Output []byte
}

// Ended returns the last few requests that were carried out, oldest first.
func (q *Queue) Ended() []Ended {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Clone(q.ended)
}

func (q *Queue) keep(e *entry, result runner.Result, err error) {
	ended := Ended{Result: result, Output: e.output.bytes()}
	if err != nil {
		ended.Failure = runner.FailureOf(err)
	}
	if result.HTTP != nil {
		reply := *result.HTTP
		ended.Output, reply.Body = slices.Clone(reply.Body[:min(len(reply.Body), tailSize)]), nil
		ended.Result.HTTP = &reply
	}
	q.update(func() {
		plan := *e.Plan
		plan.Layers, plan.Gives = sets.Layers{}, nil // they are as large as the sets
		if call := plan.Call; call != nil {
			plan.Call, plan.Request.HTTP = &httpcall.Prepared{Method: call.Method, URL: call.URL}, nil
		}
		ended.Item, ended.Plan = e.Item, &plan
		q.ended = append(slices.Delete(q.ended, 0, max(len(q.ended)+1-keptEnded, 0)), ended)
	})
}
