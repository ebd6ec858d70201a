"""Grade the grader: prove that a course's checks pass what is right and catch what is wrong."""
