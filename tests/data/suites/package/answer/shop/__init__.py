from .cart import Cart

WRONG = False
VERSION = 1 + WRONG
