CREATE VIEW standing AS
SELECT member_id, name, owes <= 500 AND member_id NOT IN (SELECT member_id FROM overdue) AS may_borrow
FROM balance;
