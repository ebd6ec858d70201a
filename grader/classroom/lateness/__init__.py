"""When each student handed in their work, and what that costs."""
