#!/bin/sh
# Photographs `hush demo` for the README. Needs tmux, pngquant and charmbracelet's freeze.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
rows=32
# An empty environment keeps an agent's marker variables out of the window.
tmux() { env -i PATH="$PATH" HOME="$work" USER=you LANG=C.UTF-8 TERM=xterm-256color tmux -u -S "$work/tmux" "$@"; }
trap 'tmux send-keys C-c C-c; sleep 1; rm -rf "$work"' EXIT

see() {
	for _ in $(seq 100); do
		tmux capture-pane -p | grep -qF "$1" && sleep 1 && return
		sleep 0.2
	done
	echo "the window never showed: $1" >&2
	tmux capture-pane -p >&2
	exit 1
}

# freeze carries no colour from line to line, and knows only the full reset.
shoot() {
	for row in $(seq 0 $((rows - 1))); do tmux capture-pane -ep -S "$row" -E "$row"; done |
		sed 's/\[39m/[0m/g' | freeze --language ansi --font.size 6 --padding 10 --border.radius 6 --output "$1.png"
	pngquant --force --nofs --ext .png 64 "$1.png"
}

go build -o "$work/hush" ../..
tmux new-session -d -x 104 -y "$rows" "$work/hush" demo
see "request waiting"
tmux send-keys 1 G
shoot window
tmux send-keys 4 Enter
see "[y] once"
tmux send-keys o
see "with stand-ins only?"
shoot card
