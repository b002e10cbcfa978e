package dotenv

import (
	"slices"
	"strings"
)

// maxName is the longest name, in bytes.
const maxName = 256

// ValidName reports whether name can name a secret: letters, digits and "_",
// and after the first character also "." and "-".
func ValidName(name string) bool {
	return name != "" && len(name) <= maxName && nameLength(name) == len(name)
}

// nameLength returns the length of the name that text starts with.
func nameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; !wordByte(c) && (i == 0 || c != '.' && c != '-') {
			return i
		}
	}
	return len(text)
}

// wordLength returns the length of the run of letters, digits and "_" that text starts with.
func wordLength(text string) int {
	for i := range len(text) {
		if !wordByte(text[i]) {
			return i
		}
	}
	return len(text)
}

func wordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// LoadsCode reports whether a variable can make a program run other code: by
// naming a program, a library or a start-up file, or a place to look for one.
// Case is ignored, as npm and others ignore it.
func LoadsCode(name string) bool {
	name = strings.ToUpper(name)
	switch name {
	case "PATH", "HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "GCONV_PATH", "GLIBC_TUNABLES",
		"OPENSSL_CONF", "OPENSSL_ENGINES", "OPENSSL_MODULES",
		"SHELL", "BASH_ENV", "ZDOTDIR", "FPATH", "SHELLOPTS", "BASHOPTS", "PS4", "PROMPT_COMMAND",
		"EDITOR", "VISUAL", "PAGER", "MANPAGER", "BROWSER", "LESSOPEN", "LESSCLOSE", "SSH_ASKPASS", "SUDO_ASKPASS",
		"NODE_OPTIONS", "NODE_PATH", "NODE_REPL_EXTERNAL_MODULE", "BUN_OPTIONS", "ESBUILD_BINARY_PATH",
		"NPM_CONFIG_NODE_OPTIONS", "NPM_CONFIG_SCRIPT_SHELL", "NPM_CONFIG_SHELL", "NPM_CONFIG_GIT",
		"NPM_CONFIG_USERCONFIG", "NPM_CONFIG_GLOBALCONFIG", "NPM_CONFIG_PREFIX", "NPM_CONFIG_REGISTRY",
		"YARN_YARN_PATH", "YARN_RC_FILENAME", "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY",
		"PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONUSERBASE", "PYTHONBREAKPOINT", "PYTHONWARNINGS",
		"PYTHONPYCACHEPREFIX", "PYTEST_ADDOPTS", "PYTEST_PLUGINS",
		"PIP_CONFIG_FILE", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_PYTHON", "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX",
		"RUBYOPT", "RUBYLIB", "GEM_HOME", "GEM_PATH", "BUNDLE_GEMFILE",
		"PERL5OPT", "PERL5LIB", "PERLLIB", "PERL5DB", "PHPRC", "PHP_INI_SCAN_DIR",
		"LUA_INIT", "LUA_PATH", "LUA_CPATH", "R_PROFILE", "R_PROFILE_USER", "ERL_FLAGS", "ERL_AFLAGS", "ERL_LIBS", "ELIXIR_ERL_OPTIONS",
		"JAVA_HOME", "JAVA_OPTS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "CLASSPATH", "MAVEN_OPTS", "GRADLE_OPTS",
		"DOTNET_STARTUP_HOOKS", "DOTNET_ADDITIONAL_DEPS", "CORECLR_PROFILER_PATH",
		"GOFLAGS", "GOROOT", "GOENV", "GOTOOLCHAIN", "GOPROXY", "GOCACHEPROG",
		"RUSTC", "RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS", "CARGO_HOME", "CARGO_BUILD_RUSTC", "CARGO_BUILD_RUSTC_WRAPPER",
		"CC", "CXX", "MAKEFLAGS", "MAKEFILES", "TAR_OPTIONS", "RSYNC_RSH",
		"GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "GIT_PROXY_COMMAND", "GIT_EXEC_PATH", "GIT_EXTERNAL_DIFF",
		"GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_PAGER", "GIT_TEMPLATE_DIR", "GIT_DIR",
		"GH_PAGER", "GH_EDITOR", "GH_BROWSER", "GH_CONFIG_DIR", "AWS_PAGER", "AWS_CONFIG_FILE", "PSQLRC", "PSQL_PAGER",
		"KUBECONFIG", "DOCKER_CONFIG", "TF_CLI_CONFIG_FILE":
		return true
	case "LD_SDK_KEY", "LD_API_KEY", "LD_ACCESS_TOKEN", "LD_CLIENT_ID", "LD_CLIENT_SIDE_ID", "LD_MOBILE_KEY", "LD_PROJECT_KEY":
		return false // LaunchDarkly's, not the loader's
	}
	return slices.ContainsFunc([]string{"LD_", "DYLD_", "BASH_FUNC_", "GIT_CONFIG"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	}) || strings.HasPrefix(name, "CARGO_TARGET_") && (strings.HasSuffix(name, "_RUNNER") || strings.HasSuffix(name, "_LINKER"))
}

// Steers reports whether a variable loads code, or changes where a program's
// connections go or whom they trust.
func Steers(name string) bool {
	switch strings.ToUpper(name) {
	case "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "FTP_PROXY", "GRPC_PROXY", "NODE_USE_ENV_PROXY",
		"NPM_CONFIG_PROXY", "NPM_CONFIG_HTTPS_PROXY", "PIP_PROXY", "CARGO_HTTP_PROXY", "HOSTALIASES",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "DENO_CERT",
		"GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "PIP_CERT", "NPM_CONFIG_CAFILE",
		"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "SSLKEYLOGFILE",
		"NODE_TLS_REJECT_UNAUTHORIZED", "GIT_SSL_NO_VERIFY", "PYTHONHTTPSVERIFY", "NPM_CONFIG_STRICT_SSL":
		return true
	}
	return LoadsCode(name)
}
