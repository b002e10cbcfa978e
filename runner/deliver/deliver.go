// Package deliver defines the ways in which a value reaches a command. Each way
// is a package below this one.
package deliver

import (
	"cmp"
	"errors"
	"slices"

	"hush/runner/terms"
	"hush/vault/problem"
	"hush/vault/secret"
)

// Delivery is one way in which values reach one command.
type Delivery interface {
	// Terms says all that the person approves. It has no side effects.
	Terms() []terms.Term
	// Start prepares the run, just before its command starts.
	Start(run *Run) error
}

// Value is a stored value.
type Value struct {
	// Name is what the command calls it, and Stored what its set does.
	Name, Stored string
	Set, SetID   string
	Plain        bool
	Hosts        []string
	// Text is empty in a plan that was made while the key was locked.
	Text secret.Value
	// Callers is true if Text is the caller's own, kept in place of the stored one.
	Callers bool
}

// Values are sorted by name.
type Values []Value

// Get returns the named value.
func (v Values) Get(name string) (Value, bool) {
	i, found := slices.BinarySearchFunc(v, name, func(value Value, name string) int { return cmp.Compare(value.Name, name) })
	if !found {
		return Value{}, false
	}
	return v[i], true
}

// Command is what a delivery may know of the command while it is planned. The requester chose all of it.
type Command struct {
	// Program is the file to execute, and Runtime the program inside any wrappers, such as "psql".
	Program, Runtime string
	Args             []string
	Dir              string
}

// StoreAnew is the step that replaces the value. Its text names the set, since a tool's wording has no flags.
func (v Value) StoreAnew(how string) problem.Step {
	return problem.Next(how+" in set "+v.Set+" with {}", problem.Do("add", v.Stored+" --set "+v.Set))
}

// Blank is the error for an empty value, which nothing can stand in for.
func (v Value) Blank() error {
	return v.StoreAnew("give it one").For(errors.New(v.Name + " has no value to stand in for"))
}
