#!/bin/sh
set -e
if [ -L /etc/apparmor.d/hush ] && [ ! -e /usr/share/hush/apparmor ]; then
	rm /etc/apparmor.d/hush
fi
