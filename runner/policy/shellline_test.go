package policy

import "testing"

func TestThePersonsDenialsHoldInAShellsLine(t *testing.T) {
	lists := Lists{Deny: []string{"deploy"}}
	for line, denied := range map[string]bool{
		`env A=$HOME B="b c" deploy`: true, `"/opt/bin/deploy" a`: true, `sh -c "deploy a"`: true, "eval deploy": true, "A=1; exec deploy": true,
		"echo deploy": false, "A=deploy": false, "(": false,
	} {
		for _, args := range [][]string{{"sh", "-c", line}, {"sh", "-c", "-e", "--", line}} {
			command, _ := Inspect(args, "/", DefaultPath)
			if err := lists.CheckOwn(command); (err != nil) != denied {
				t.Errorf("%q: %v", args, err)
			}
		}
	}
}
