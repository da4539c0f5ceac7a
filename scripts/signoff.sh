#!/usr/bin/env bash
# Runs the named checks of scripts/signoff/, or all of them, and prints one table.
# What has passed on the same sources and tools is not run again, unless --fresh comes first.
source scripts/common.sh

results=out/signoff
fresh=false
if [[ ${1:-} == --fresh ]]; then
  fresh=true
  shift
fi

available=()
for script in scripts/signoff/*.sh; do
  available+=("$(basename "$script" .sh)")
done
(($#)) || set -- "${available[@]}"
for check; do
  if [[ " ${available[*]} " != *" $check "* ]]; then
    echo "error: there is no check named $check; choose from: ${available[*]}" >&2
    exit 2
  fi
done

# The docs are left out, so that quoting a result does not discard it.
# Arguments are further tests for `find`.
fingerprint() {
  find . \( -path ./target -o -path ./out -o -path ./docs -o -path ./fuzz/target -o -name __pycache__ -o -name '.?*' \) -prune \
    -o -type f ! -name README.md ! -path './scripts/signoff/*.sh' "$@" -print0 | sort -z | xargs -0 sha256sum
  env | grep '^SCIVIA_' | sort || true
  for tool in cargo verilator yosys iverilog z3; do
    "$tool" --version 2>/dev/null || "$tool" -V 2>/dev/null || true
  done
}

# The latest row of each name.
figures() { tac "$1/figures" | awk -F '\t' '!seen[$1]++' | tac; }

# Leaves `passed` in the check's folder if it does.
run_check() {
  local folder=$results/$1.progress script=scripts/signoff/$1.sh sources=$everything
  if grep -qx '# Runs no property and no test.' "$script"; then sources=$without_tests; fi
  if $fresh || [[ ! -f $folder/sources || $(<"$folder/sources") != "$sources" ]]; then
    rm -rf "$folder"
    mkdir -p "$folder"
    echo "$sources" >"$folder/sources"
  fi
  # A check that has been edited, or reads the docs, is judged again from the steps that it has kept.
  if ! cmp -s "$script" "$folder/script" || grep -q 'docs' "$script"; then
    rm -f "$folder/passed"
    : >"$folder/figures"
    cp "$script" "$folder/script"
  fi
  [[ ! -f $folder/passed ]] || return 0
  echo "Running $1; its log is $results/$1.log" >&2
  if SIGNOFF_PROGRESS=$PWD/$folder "$script" >"$results/$1.log" 2>&1 </dev/null; then
    [[ $(figures "$folder") == *MISSED* ]] || touch "$folder/passed"
  fi
}

row() { printf '%-16s %-56s %16s %16s  %s\n' "$@"; }

everything=$(fingerprint | sha256sum)
without_tests=$(fingerprint ! -path './verify/*' ! -path './src/verify/*' ! -path './tests/*.rs' | sha256sum)
for check; do
  run_check "$check"
done

status=0
row check figure measured goal result
for check; do
  folder=$results/$check.progress result=passed
  [[ -f $folder/passed ]] || result="FAILED: see $results/$check.log" status=1
  row "$check" '' '' '' "$result"
  while IFS=$'\t' read -r name measured goal verdict; do
    row '' "$name" "$measured" "$goal" "$verdict"
  done < <(figures "$folder")
done
exit "$status"
