#!/bin/sh
# Usage: exits.sh STATUS COMMAND... Succeeds if the command ends with exactly that status.
expected=$1
shift
"$@"
status=$?
[ "$status" = "$expected" ] || { echo "exit status $status, not $expected" >&2; exit 1; }
