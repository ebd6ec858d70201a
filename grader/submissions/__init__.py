"""Find a student's files in whatever was handed in. Nothing here changes or runs those files.

A *submission* is one student's work: a folder, a zip or a single file (`submission`). Its *sources*
are the files that answer one exercise (`finding`), converted to UTF-8 Python code (`python_text`,
`notebook`). A *helper* is another file of the student's that those files use.

A *download* holds the submissions of a whole class (`download`). An *entry* is a file or folder in
it (`entries`), and its *layout* says how entries are named (`layouts`). A *stray* is an entry that
belongs to no student. *Clutter* is what tools leave behind, such as `.git`.
"""
