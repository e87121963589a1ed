CREATE VIEW balance AS
SELECT member.id AS member_id, name, coalesce(sum(charge.pence), 0) - coalesce(sum(payment.pence), 0) AS owes
FROM member
LEFT JOIN charge ON charge.member_id = member.id
LEFT JOIN payment ON payment.member_id = member.id
GROUP BY member.id;
