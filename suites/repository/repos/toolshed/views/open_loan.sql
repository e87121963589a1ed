CREATE VIEW open_loan AS
SELECT loan.member_id, tool.name AS tool,
  date(taken, '+' || ((1 + renewals) * CASE WHEN powered THEN 3 ELSE 7 END) || ' days') AS due
FROM loan JOIN tool ON tool.id = loan.tool_id
WHERE returned IS NULL;
