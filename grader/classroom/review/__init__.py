"""Grading by hand: the reviewers' sheets, what they add to a score, and the page that fills them.

    grade class ─► folios ─► desk ─► server ─► sheets ─► assessment ─► grade class

A *folio* is all that a reviewer sees of one student. A *sheet* is one reviewer's CSV file, and an
*entry* is one of its rows. A *stamp* says which version of the work an entry was about. The *desk*
holds the folios and the sheets while `grade review` runs.
"""
