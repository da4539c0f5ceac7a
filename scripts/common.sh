# shellcheck shell=bash
# What the tasks of ./dev share. They run in the repository's root.
set -euo pipefail
shopt -s inherit_errexit

# Prints the path of a release build of the command.
build_scivia() {
  cargo build --locked --release --bin scivia --message-format json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# Makes $scratch, which goes when the script ends.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

# A check's folder, which outlasts an interruption and is emptied when the sources change.
progress=${SIGNOFF_PROGRESS:-}

# Runs a command and prints its output. If it has passed before, prints that run's output instead.
once() {
  [[ -n $progress ]] || { "$@"; return; }
  local record key=("$@")
  # What a function does is in the check's script.
  [[ $(type -t "$1") != function ]] || key+=("$(<"$0")")
  record=$progress/step-$(printf '%s\0' "${key[@]}" | sha256sum | cut -c-24)
  [[ ! -f $record ]] || { cat "$record"; return; }
  # Left of `&&`, a function would go on after a failure.
  "$@" | tee "$record.draft"
  local status=$?
  ((status == 0)) || return "$status"
  mv "$record.draft" "$record"
}

# Adds a row to the table, as in `figure 'Mutants killed, %' 96.2 '>=' 95`. A miss fails the check
# once it has ended. Without the last two, the row has no goal.
figure() {
  local verdict=- goal=-
  if (($# > 2)); then
    goal="$3 $4" verdict=met
    [[ $2 =~ ^-?[0-9.]+(e[-+]?[0-9]+)?$ ]] && awk "BEGIN { exit !($2 $goal) }" || verdict=MISSED
  fi
  printf '%s\t%s\t%s\t%s\n' "$1" "${2:--}" "$goal" "$verdict" | tee ${progress:+-a "$progress/figures"}
}

# Prints a Python expression of `r`, the JSON on standard input.
from_json() {
  python3 -c 'import json, sys; r = json.load(sys.stdin); print(eval(sys.argv[1]))' "$1"
}

# Uses the command at $1 as a newcomer would: in an empty folder, with nothing cached.
use_in_empty_folder() (
  examples=$PWD/examples/c
  mkdir "$scratch/empty"
  cd "$scratch/empty"
  export SCIVIA_CACHE=$scratch/cache
  "$1" init lab.yaml
  "$1" gen lab.yaml -o lab
  "$1" sim lab.yaml
  "$1" verify lab.yaml --cases 2
  cp "$examples"/{example.h,pingpong.c} .
  "$1" cc pingpong.c -o pingpong
  "$1" run lab.yaml -n 2 -- ./pingpong
)

# Prints each path that the README and the docs link to, or name under examples/ or scripts/.
paths_in_docs() {
  local page
  for page in README.md docs/*.md; do
    { grep -oP '\]\(\K(?![a-z]+:)[^)#\s]+' "$page" || true; } |
      (cd "$(dirname "$page")" && xargs -r realpath -ms --relative-to="$OLDPWD")
    grep -oP '(?<![\w/])(examples|scripts)/[\w./-]*\w(?![\w./-]*[*{<])' "$page" || true
  done | sort -u
}

# Copies the docs and the examples into the folder $1, with every file that the docs use.
pack_docs() {
  { printf '%s\n' README.md LICENSE-APACHE LICENSE-MIT docs examples && paths_in_docs; } |
    tar -c --exclude=target --exclude=__pycache__ --hard-dereference --files-from=- | tar -x -C "$1"
}

# Fails, and names them, if the docs in the folder $1 use files that are not there.
check_docs() (
  cd "$1"
  status=0
  for path in $(paths_in_docs); do
    [[ -e $path ]] || { echo "the docs use $path, which is missing" >&2 && status=1; }
  done
  exit "$status"
)
