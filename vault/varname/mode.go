package varname

import "slices"

// Modes returns the variables that tell a framework whether it runs for
// development, tests or production.
func Modes() []string {
	return []string{
		"NODE_ENV", "RAILS_ENV", "RACK_ENV", "APP_ENV", "MIX_ENV", "FLASK_ENV", "DJANGO_ENV", "HANAMI_ENV", "SINATRA_ENV", "SYMFONY_ENV",
		"BABEL_ENV", "BUN_ENV", "DENO_ENV", "GO_ENV", "ASPNETCORE_ENVIRONMENT", "DOTNET_ENVIRONMENT", "SPRING_PROFILES_ACTIVE",
	}
}

// NamesMode reports whether a variable is one of [Modes].
func NamesMode(name string) bool { return slices.Contains(Modes(), name) }
