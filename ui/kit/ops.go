package kit

import "hush/vault/problem"

// KeyFor words an operation as the key or pane that does it. One that the
// window lacks is named as its command.
func KeyFor(op problem.Op) string {
	name := op.Name
	if name == problem.Window {
		name = op.Args
	}
	switch name {
	case "list", "describe":
		return "pane 1"
	case "add":
		return "n in pane 1"
	case "import":
		return "i in pane 1"
	case "edit", "make plain":
		return "e in pane 1"
	case "--replace":
		return "y in the import's preview"
	case "--set":
		return "another set"
	case "sets":
		return "pane 2"
	case "use":
		return "space on a set in pane 2"
	case "sets rename":
		return "e in pane 2"
	case "sets rm":
		return "d in pane 2"
	case "sets share":
		return "s in pane 2"
	case "duplicate":
		return "D in pane 2"
	case "fix":
		return "f on the set in pane 2"
	case "team", "team add", "team add-ci", "team admin":
		return "t in pane 2"
	case "policy":
		return "pane 4"
	case "policy allow":
		return "p in pane 4"
	case "scan", "leaks":
		return "r in pane 6"
	case "unlock", "key lock":
		return "L"
	case "key show":
		return "s in the vault menu (V)"
	case "key unlock":
		return "f in the vault menu (V)"
	case "setup":
		return "a in the vault menu (V)"
	case "restore":
		return "r in the vault menu (V)"
	}
	return op.Command()
}

// Explain returns an error and its next step on one line.
func Explain(err error) string { return problem.Of(err).Line(KeyFor) }
