"""Rank the pairs of submissions that look copied. No student's code is ever run.

A file becomes *tokens* that ignore names, comments and layout. A *fragment* is a short run of
tokens. Two submissions are alike if they share fragments that are rare in their class.
"""
