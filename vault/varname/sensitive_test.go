package varname

import "testing"

func TestSensitive(t *testing.T) {
	for name, want := range map[string]bool{
		"DATABASE_URL": true, "SENTRY_DSN": true, "STRIPE_SECRET_KEY": true, "Smtp__Password": true, "ConnectionStrings__Main": true, "SECRET_KEY_BASE": true,
		"SECURE_COOKIE": false, "SESSION_DRIVER": false, "LOGIN_BANNER": false, "ENABLE_API_KEY": false, "APP_URL": false, "DB_HOST": false,
		"NEXT_PUBLIC_MAPS_KEY": false, "TOKEN_TTL": false,
	} {
		if Sensitive(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
