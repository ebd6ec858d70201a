"""The engine: an exercise and a student's sources go in, and results come out."""
