#!/usr/bin/env bash
# snapshot.sh FOLDER: the working tree as a new repository, so that what is not committed yet is tested too.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
git init --quiet --initial-branch=main "$1"
git -C "$root" ls-files -z --cached --others --exclude-standard | tar -C "$root" --null -T - --ignore-failed-read -c | tar -x -C "$1"
git -C "$1" add --all
git -C "$1" -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit --quiet --message=snapshot
