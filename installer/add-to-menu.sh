#!/bin/sh
# Puts Cellocate in this user's applications menu. Run it again after moving the folder.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
# A desktop entry reads these characters as its own unless they are escaped.
program=$(printf '%s/cellocate' "$here" | sed 's/\\/\\\\\\\\/g; s/["`$]/\\\\&/g; s/%/%%/g')
{
    grep -v -e '^Exec=' -e '^Icon=' "$here/cellocate.desktop"
    printf 'Exec="%s"\nIcon=%s/cellocate.png\n' "$program" "$here"
} > "$menu/cellocate.desktop"
echo "Cellocate is in the applications menu."
