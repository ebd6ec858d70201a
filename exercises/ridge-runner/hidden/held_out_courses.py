"""Choose the held-out courses: some as they come, and then the rare ones."""

from itertools import count

from ridge import WIDTHS, make_course

from grader import held_out_seeds

UNFILTERED = 20

# Each kind of obstacle as early as it can come, where jumps and ducks are shortest, and at the
# very end, where steps are longest. Twenty courses drawn blindly usually miss some of these.
RARE_CASES = {(place, kind) for place in ("earliest", "latest") for kind in WIDTHS}


def rare_cases(seed):
    course = make_course(seed)
    cases = set()
    if course[0].start == 50:
        cases.add(("earliest", course[0].kind))
    if course[-1].start >= 985:
        cases.add(("latest", course[-1].kind))
    return cases


def endless_seeds():
    for batch in count():
        yield from held_out_seeds(f"ridge-runner {batch}", 100)


def choose_seeds():
    chosen, missing = [], set(RARE_CASES)
    for seed in endless_seeds():
        cases = rare_cases(seed)
        if len(chosen) < UNFILTERED or cases & missing:
            chosen.append(seed)
            missing -= cases
        if len(chosen) >= UNFILTERED and not missing:
            return chosen
