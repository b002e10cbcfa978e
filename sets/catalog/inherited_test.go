package catalog

import (
	"strings"
	"testing"
)

func TestInheritedTokensUnderOtherNames(t *testing.T) {
	for variable, want := range map[string]bool{
		"CI_JOB_JWT=eyJGQUtFIjoxfQ.eyJGQUtFIjoyfQ.FAKEq7mW2xKp9LtV4c": true, "BW_SESSION=FAKEq7mW2xKp9LtV4c==": true, "OP_SESSION_my=FAKEq7mW2xKp9LtV4c": true,
		`DOCKER_AUTH_CONFIG={"auths":{"r":{"auth":"RkFLRTpGQUtF"}}}`: true, "MAVEN_OPTS=-Xmx1g -Ddb.password=FAKE7Pw": true, `CONF={"token": "FAKEq7mW2"}`: true,
		"MAVEN_OPTS=-Xmx1g -Dfile.encoding=UTF-8": false, "npm_lifecycle_script=deploy --token=$TOKEN": false, "AGENT_SESSION_ID=FAKEq7mW2xKp9LtV4c": false,
		"PATH=/opt/1password:/opt/secret:/usr/bin": false,
	} {
		if name, value, _ := strings.Cut(variable, "="); LooksSecret(name, value) != want {
			t.Errorf("%s: want %v", variable, want)
		}
	}
}
