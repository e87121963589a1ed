# Gangway, production. Changes here are released like code.
environment: production
public_url: https://book.orrinsound.example

web:
  replicas: 6
  workers_per_replica: 4
  request_timeout_seconds: 40

database:
  host: db-primary.invermorrow.internal
  standby: db-standby.kelvary.internal
  # Each worker opens a pool of its own.
  pool_size: 7
  statement_timeout_seconds: 8
  # The password comes from the secret store at start-up.
  password_secret: gangway/database

booking:
  # Shortened in June, when abandoned baskets were making sailings look full.
  hold_minutes: 12
  max_passengers: 40
  max_vehicles: 3
  opens_days_ahead: 330
  # Online sales stop this long before departure; the counters carry on.
  online_cutoff_minutes: 50

waitlist:
  enabled: true
  max_entries_per_sailing: 25
  offer_valid_hours: 3

payments:
  url: http://tollgate.internal:7410
  timeout_seconds: 35

queue_page:
  # Visitors beyond this number wait their turn on a holding page.
  max_active_sessions: 1800

rate_limits:
  searches_per_minute: 90
  failed_logins_per_hour: 10

features:
  seat_reservations: false
  gift_vouchers: true
  number_plate_check_in: true
  pay_by_instalments: false

logging:
  level: info
  # Never written to the logs, even at debug level.
  redact: [email, phone, date_of_birth, number_plate]
