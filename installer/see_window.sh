#!/bin/sh
# Starts the given command on the current X display, waits for Cellocate's window, and ends it as Ctrl-C would.
"$@" &
app=$!
timeout 60 xdotool search --sync --onlyvisible --name '^Cellocate$' > /dev/null
seen=$?
kill -INT "$app"
wait "$app" && exit "$seen"
