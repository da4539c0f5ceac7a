# shellcheck shell=bash
# What the tasks of ./dev share. They run in the repository's root.
set -euo pipefail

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
