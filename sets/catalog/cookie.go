package catalog

import "slices"

// SignsCookies reports a key that protects only sessions, so that a made-up one
// loses no data. Names under which some applications also encrypt what they
// store, such as SECRET_KEY and APP_KEY, are left out.
func SignsCookies(name string) bool {
	return slices.Contains([]string{
		"SESSION_SECRET", "SESSION_SECRET_KEY", "EXPRESS_SESSION_SECRET", "COOKIE_SECRET", "COOKIE_SIGNING_KEY", "CSRF_SECRET",
		"NEXTAUTH_SECRET", "AUTH_SECRET", "AUTH0_SECRET", "NUXT_SESSION_PASSWORD", "SECRET_COOKIE_PASSWORD",
		"SECRET_KEY_BASE", "DJANGO_SECRET_KEY", "FLASK_SECRET_KEY",
		"JWT_SECRET", "JWT_SECRET_KEY", "JWT_ACCESS_SECRET", "JWT_REFRESH_SECRET", "AUTH_JWT_SECRET", "AUTH_REFRESH_SECRET", "REFRESH_TOKEN_SECRET",
	}, name)
}
