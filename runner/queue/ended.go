package queue

import (
	"slices"

	"hush/runner"
)

// keptEnded is how many requests a queue remembers after their work is over.
const keptEnded = 5

// Ended is a request that was carried out, with what its caller got. Its plan is brief.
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
		ended.Item, ended.Plan = e.Item, e.Plan.Brief()
		q.ended = append(slices.Delete(q.ended, 0, max(len(q.ended)+1-keptEnded, 0)), ended)
	})
}
