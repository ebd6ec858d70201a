"""Read nbgrader's and Otter's material. Both tools keep their tests in cells of code."""
