SELECT name, owes AS overdue FROM balance WHERE owes > 0 ORDER BY owes DESC;
