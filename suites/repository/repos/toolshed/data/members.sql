INSERT INTO member VALUES (1, 'Imre'), (2, 'Wanjiru'), (3, 'Solveig');
INSERT INTO tool VALUES
  (1, 'ladder', 0, 0), (2, 'hammer drill', 1, 0), (3, 'hedge trimmer', 1, 1), (4, 'spirit level', 0, 0),
  (5, 'sander', 1, 0), (6, 'post driver', 0, 0), (7, 'tile cutter', 1, 0);
INSERT INTO loan VALUES
  (1, 1, 1, '2031-05-02', '2031-05-08', 0),
  (2, 2, 2, '2031-05-26', NULL, 2),
  (3, 3, NULL, '2031-06-02', NULL, 0),
  (4, 1, 6, '2031-05-20', NULL, 0);
INSERT INTO charge VALUES (1, 300), (1, 200), (1, 150), (2, 400);
INSERT INTO payment VALUES (1, 100), (1, 280), (2, 400);
