package varname

import (
	"strings"
	"testing"
)

func TestNames(t *testing.T) {
	for _, c := range []struct {
		rule    func(string) bool
		yes, no string
	}{
		{Valid, "A,_a,2FA,spring.data-source", ",-A,.A,A B,A=B,é,A\n,../A," + strings.Repeat("A", MaxLength+1)},
		{LoadsCode, "PATH,LD_PRELOAD,DYLD_INSERT_LIBRARIES,NODE_OPTIONS,npm_config_script_shell,GIT_CONFIG_KEY_0,CARGO_TARGET_X_RUNNER",
			"NODE_ENV,HTTPS_PROXY,LD_SDK_KEY,UPLOAD_PATH,CARGO_TARGET_DIR"},
		{Credential, "API_KEY,apiKey,db.password,x-api-key,DB_PASSWORD_ROOT,SECRET_KEY_BASE,BASIC_AUTH_PROD,DOOR_CODE,pw",
			"SORT_KEY,TOKEN_TIME,TENANT_ID,SECURE_COOKIE_ENABLED,SSH_AUTH_SOCK,LOGIN_THROTTLE,MAX_TOKENS,"},
		{Password, "DB_PASSWORD,apiKey,--token,pwd", "key,session,code,TOKEN_TTL"},
		{Steers, "BASH_ENV,https_proxy,NO_PROXY,SSL_CERT_FILE,NODE_TLS_REJECT_UNAUTHORIZED", "PORT,TRUST_PROXY"},
		{Redirects, "OPENAI_BASE_URL,OPENAI_API_BASE,AWS_ENDPOINT_URL_S3,DB_HOST,DB_PORT,PGHOST,DB_SSL_MODE,GH_HOST,VAULT_ADDR," +
			"AUTH0_DOMAIN,ACME_ORIGIN,ACME_BASE,ACME_API,OKTA_ISSUER,ES_NODES,SMTP_SECURE,MAIL_ENCRYPTION,SPRING_APPLICATION_JSON",
			"HOST,HOSTNAME,PORT,APP_PORT,NODE_ENV,DBUS_SESSION_BUS_ADDRESS,LOG_LEVEL,PATH,COOKIE_DOMAIN,CORS_ORIGIN,USE_API,SECRET_KEY_BASE,COOKIE_SECURE"},
		{DatabaseURL, "DATABASE_URL,MONGODB_URI,DB_CONNECTION_STRING,TEST_REDIS_URL", "SENTRY_DSN,APP_URL,DB_HOST,URL"},
	} {
		for want, names := range map[bool]string{true: c.yes, false: c.no} {
			for name := range strings.SplitSeq(names, ",") {
				if c.rule(name) != want {
					t.Errorf("%q: want %v", name, want)
				}
			}
		}
	}
}
