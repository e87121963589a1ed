CREATE VIEW overdue AS
SELECT member_id, tool, due FROM open_loan WHERE due < date('now');
