package scan

import (
	"fmt"

	"hush/scan/walk"
)

// Report is the result of a scan, ready for JSON.
type Report struct {
	Files int `json:"files"`
	// Variables come missing first, and among those required ones, then credentials.
	Variables []Variable `json:"variables"`
	// Example is what the example files list and the vault lacks, but for required names. No code need read them.
	Example  []Variable    `json:"example,omitempty"`
	Unused   []string      `json:"unused"`             // stored names that nothing reads; empty if Partial
	Packages []Package     `json:"packages,omitempty"` // only if more than one reads variables
	Unread   []walk.Unread `json:"unread"`
	Nested   []string      `json:"nested,omitempty"`  // worktrees, submodules and repositories left out
	Partial  string        `json:"partial,omitempty"` // why the scan stopped early
}

// Variable is a name that the code reads.
type Variable struct {
	Name       string  `json:"name"`
	Missing    bool    `json:"missing"`              // neither stored nor ambient
	Required   bool    `json:"required"`             // the application does not start without it
	NoDefault  bool    `json:"no_default,omitempty"` // it is not required, and no read provides for its absence
	Credential bool    `json:"credential"`
	Ambient    bool    `json:"ambient,omitempty"` // the system, a runtime or a host sets it
	CIOnly     bool    `json:"ci_only,omitempty"`
	Places     []Place `json:"places"` // never empty; the reads that require it come first

	side bool // only tests, tools and the like read it
}

// Need says in a word or two how much the code depends on the variable.
func (v Variable) Need() string {
	switch {
	case v.Required:
		return "required"
	case v.NoDefault:
		return "no default"
	}
	return "optional"
}

// Place is where a variable is read.
type Place struct {
	File string `json:"file"` // from the root, with slashes
	Line int    `json:"line"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Package is a part of a monorepo.
type Package struct {
	Path      string   `json:"path"`      // "." is the root
	Variables []string `json:"variables"` // in the report's order
}

// MissingRequired counts the variables that make `hush scan` exit 1.
func (r Report) MissingRequired() int { return len(r.Missing().Required) }

// Missing is what the vault lacks, each name once, from the most pressing.
type Missing struct {
	Required []Variable
	Example  []Variable
	// Credentials are read by the application, which starts without them.
	Credentials []Variable
	// Others are settings, and what only CI, tests and tools read.
	Others []Variable
}

// Missing sorts out what the vault lacks.
func (r Report) Missing() Missing {
	missing, listed := Missing{Example: r.Example}, map[string]bool{}
	for _, v := range r.Example {
		listed[v.Name] = true
	}
	for _, v := range r.Variables {
		switch {
		case !v.Missing || listed[v.Name]:
		case v.Required:
			missing.Required = append(missing.Required, v)
		case v.Credential && !v.side:
			missing.Credentials = append(missing.Credentials, v)
		default:
			missing.Others = append(missing.Others, v)
		}
	}
	return missing
}
