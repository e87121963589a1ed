-- Run by Gangway whenever deck space comes free on a sailing.
-- It picks the one entry that gets the next offer.
--
-- An entry that does not fit is passed over but keeps its place, so that one
-- long motorhome cannot block a queue of cars.

SELECT entry.id, entry.customer_id
FROM waitlist_entry AS entry
JOIN sailing ON sailing.id = entry.sailing_id
JOIN customer ON customer.id = entry.customer_id
WHERE entry.sailing_id = :sailing_id
  AND entry.state = 'waiting'
  AND entry.deck_needed_cm <= :free_cm
  -- Someone who has let two offers lapse has probably made other plans.
  AND entry.offers_lapsed < 2
  -- Close to departure the pier fills the gaps from its standby lane instead.
  AND sailing.departs_at > now() + interval '5 hours'
  AND NOT customer.account_on_stop
ORDER BY
  entry.hospital_appointment DESC,
  customer.has_islander_card DESC,
  entry.created_at ASC
LIMIT 1
-- Two cancellations at once must not make two offers to the same person.
FOR UPDATE OF entry SKIP LOCKED;
