"""Intake: find a student's files in whatever was handed in, and make them ready to run."""
