#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
umask 022 # the student's process may run as another user, and needs to read Python

source=$(cd "$(dirname "$0")" && pwd)
[ -f "$source/grade.sh" ] || source=/autograder/source
venv=$(dirname "$source")/venv
version=$(cat "$source/python-version") # the one that the course was proved with
cd "$source"

make_venv() {
    "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' && "$1" -I -m venv --clear "$venv"
} >/dev/null 2>&1

if ! make_venv "python$version" && ! make_venv python3; then
    # The base image has Python 3.10, and Ubuntu 22.04's own 3.11 is a release candidate.
    export DEBIAN_FRONTEND=noninteractive
    apt-get update
    apt-get install -y software-properties-common gpg-agent libseccomp2
    add-apt-repository -y ppa:deadsnakes/ppa
    apt-get install -y "python$version" "python$version-venv"
    "python$version" -I -m venv --clear "$venv"
fi
"$venv/bin/python" -I -m pip install --disable-pip-version-check -r requirements.txt

# Grade the stubs, so that a broken course fails the build and not a student.
bash grade.sh
