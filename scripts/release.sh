#!/usr/bin/env bash
# Packs the command with its docs, examples and completions, and prints the archive's path.
source scripts/common.sh

scivia=$(build_scivia)
name=scivia-$("$scivia" --version | cut -d' ' -f2)-$(rustc --print host-tuple)
make_scratch
mkdir -p out "$scratch/$name"/{bin,completions}
cp "$scivia" "$scratch/$name/bin"
pack_docs "$scratch/$name"
"$scivia" schema >"$scratch/$name/scivia.schema.json"
for shell in bash zsh fish; do
  "$scivia" completions "$shell" >"$scratch/$name/completions/scivia.$shell"
done
tar -czf "out/$name.tar.gz" -C "$scratch" "$name"
echo "out/$name.tar.gz"
