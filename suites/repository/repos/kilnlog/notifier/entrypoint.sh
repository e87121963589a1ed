#!/bin/sh
# The entry point of the kilnlog/notifier image.
set -eu

state="${STATE_DIR:-/var/lib/notifier}"
token_file="${API_TOKEN_FILE:-$state/token}"
[ -r "$token_file" ] || { echo "cannot read the token" >&2; exit 1; }

exec notify --api "$API_URL" --token-file "$token_file" --every "${POLL_SECONDS:-300}"
