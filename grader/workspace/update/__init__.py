"""`grade update`: take a newer handout into a workspace, and keep every answer.

`handout.py` reads the download, `plan.py` decides what happens to each exercise and file,
`applying.py` writes the files, and `news.py` tells the student.
"""
