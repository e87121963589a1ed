SELECT name FROM standing WHERE NOT may_borrow ORDER BY name;
