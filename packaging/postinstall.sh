#!/bin/sh
# An AppArmor before version 4 cannot read the profile, and does not need it.
set -e
if [ -e /etc/apparmor.d/abi/4.0 ]; then
	ln -sf /usr/share/hush/apparmor /etc/apparmor.d/hush
	if aa-enabled --quiet 2>/dev/null; then
		apparmor_parser --replace /etc/apparmor.d/hush || true
	fi
fi
