SELECT name, tool, due FROM overdue JOIN member ON member.id = overdue.member_id ORDER BY due;
