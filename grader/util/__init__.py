"""Small tools that know nothing about courses or checks: errors, text, files and the terminal.

Text is *printable* when its control characters are spelled out. It is *defused* when no CI runner
would read a command in it. A *digest* is a short text that changes whenever its data changes.
"""
