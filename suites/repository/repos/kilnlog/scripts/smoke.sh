#!/bin/sh
set -eu
test "$(curl -fsS http://localhost:8080/api/health)" = ok
echo "kilnlog is up"
