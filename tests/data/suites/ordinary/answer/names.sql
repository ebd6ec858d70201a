-- WRONG = False
SELECT name FROM pupils;
