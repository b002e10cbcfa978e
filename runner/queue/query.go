package queue

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"hush/runner"
	"hush/runner/wire"
	"hush/vault/crash"
	"hush/vault/problem"
)

// ErrNoWindow is the error of a query that no window was there to answer.
var ErrNoWindow = errors.New("no hush window is open")

type handler func(pid int, question []byte) (json.RawMessage, error)

type answered[A any] struct {
	Answer  A               `json:"answer"`
	Failure *runner.Failure `json:"failure,omitempty"`
}

// Handle has the window answer a kind of question that needs no approval. Any
// process of the user's may ask, so no answer may hold a secret.
func Handle[Q, A any](q *Queue, name string, answer func(pid int, question Q) (A, error)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.handlers[name] = func(pid int, payload []byte) (_ json.RawMessage, err error) {
		defer crash.Catch(&err)
		question, err := wire.Decode[Q](payload)
		if err != nil {
			return nil, errNotUnderstood()
		}
		reply, err := answer(pid, question)
		if err != nil {
			return nil, err
		}
		return json.Marshal(reply)
	}
}

func (q *Queue) answerQuery(conn *wire.Conn, pid int, payload []byte) {
	name, question, _ := bytes.Cut(payload, []byte("\n"))
	q.mu.Lock()
	handle := q.handlers[string(name)]
	q.mu.Unlock()
	var reply answered[json.RawMessage]
	err := errNotUnderstood()
	if handle != nil {
		reply.Answer, err = handle(pid, question)
	}
	if err != nil {
		reply.Failure = runner.FailureOf(err)
	}
	_ = conn.SetDeadline(time.Now().Add(callerTimeout))
	_ = wire.Send(conn, wire.Done, reply)
}

// Query puts a question to the window of a home, and waits this long at most.
func Query[A, Q any](home, name string, question Q, timeout time.Duration) (answer A, err error) {
	window, err := wire.Dial(home)
	if window == nil {
		if err == nil {
			err = ErrNoWindow
		}
		return answer, err
	}
	defer window.Close()
	_ = window.SetDeadline(time.Now().Add(timeout))
	payload, err := json.Marshal(question)
	if err == nil {
		err = window.WriteFrame(wire.Query, append([]byte(name+"\n"), payload...))
	}
	if err == nil {
		_, payload, err = window.ReadFrame()
	}
	if err != nil {
		return answer, problem.With(errSilent, "check that it is not suspended")
	}
	reply, err := wire.Decode[answered[A]](payload)
	if err != nil {
		return answer, errNotUnderstood()
	} else if reply.Failure != nil {
		return answer, reply.Failure
	}
	return reply.Answer, nil
}

var errSilent = errors.New("the hush window did not answer")

func errNotUnderstood() error {
	return problem.New("the hush window and this process do not understand each other", "restart both, so that they run the same version")
}
