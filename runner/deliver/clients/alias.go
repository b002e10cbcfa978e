package clients

import (
	"slices"

	"hush/runner/deliver"
	"hush/sets/catalog"
)

// aliasSetup gives a CLI its values under the names that it reads.
func aliasSetup(program string, given deliver.Values) (setups []setup) {
	service, known := catalog.ForCLI(program)
	if !known {
		return nil
	}
	for _, variable := range service.Variables {
		has := func(name string) bool {
			value, _ := given.Get(name)
			return value.Text.Len() > 0
		}
		reads, names := variable.CLIReads(), variable.Names()
		at := slices.IndexFunc(names, has)
		if at < 0 || slices.ContainsFunc(reads, has) {
			continue
		}
		setups = append(setups, setup{program + " gets " + names[at] + " as " + reads[0], func(run *deliver.Run) error {
			if run.Getenv(reads[0]) == "" {
				run.Setenv(reads[0], run.Getenv(names[at]))
			}
			return nil
		}})
	}
	return setups
}
