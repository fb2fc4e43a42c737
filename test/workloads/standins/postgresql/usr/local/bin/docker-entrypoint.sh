#!/bin/bash
# Stands in for the official image's script: as root it takes over $PGDATA, and it sets the password only in a new one.
set -euo pipefail
if [ "$1" = postgres ]; then
	if [ "$(id -u)" = 0 ]; then
		mkdir -p "$PGDATA"
		chown -R appuser "$PGDATA"
		exec start-stop-daemon -S -c appuser -p /none -x "$0" -- "$@"
	fi
	if [ ! -s "$PGDATA/PG_VERSION" ]; then
		echo "$POSTGRES_PASSWORD" >/tmp/password
		initdb --username=postgres --pwfile=/tmp/password --auth=scram-sha-256 --no-sync
		echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
	fi
fi
exec "$@"
