#!/usr/bin/env bash
# Runs `grade run` with these arguments, keeping the course and the secret from the student's code.
set -euo pipefail

source=$(cd "$(dirname "$0")" && pwd)
chmod 700 "$source"
PATH=$(dirname "$source")/venv/bin:$PATH
GRADER_SECRET=$(cat "$source/secret" && echo .) # the dot keeps any newline at its end
GRADER_HIDDEN_RESULTS=$(cat "$source/hidden-results")
export GRADER_SECRET=${GRADER_SECRET%.} GRADER_HIDDEN_RESULTS

if [ "$(id -u)" = 0 ]; then
    # Where the host has no sandbox, the student's code runs as a user who owns nothing.
    export GRADER_STUDENT_USER=nobody
    isolation=auto
else
    isolation=sandbox
fi

# One job, because a container has half a CPU and 768 MB by default.
exec grade run --course "$source/course" --require-secret --isolation "$isolation" --jobs 1 \
    --fail-under 0 "$@"
