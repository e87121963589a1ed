# Gangway, staging. Rebuilt each night with invented customers.
environment: staging
public_url: https://staging.orrinsound.example

web:
  replicas: 2
  workers_per_replica: 2
  # Long, so that a request survives a pause in the debugger.
  request_timeout_seconds: 300

database:
  host: db-staging.invermorrow.internal
  pool_size: 5
  statement_timeout_seconds: 8
  password_secret: gangway-staging/database

booking:
  # Short, so that the browser tests can watch a hold run out.
  hold_minutes: 2
  max_passengers: 40
  max_vehicles: 3
  opens_days_ahead: 500
  online_cutoff_minutes: 0

waitlist:
  enabled: true
  max_entries_per_sailing: 4
  offer_valid_hours: 1

payments:
  # The fake provider. Any amount that ends in 13 pence is declined.
  url: http://tollgate-staging.internal:7410
  timeout_seconds: 35

messages:
  # Nothing leaves the building: texts and emails land in a shared inbox.
  divert_to: staging-inbox

features:
  # On trial for the Tolsay route. Customer Services has yet to see it.
  seat_reservations: true
  gift_vouchers: true
  number_plate_check_in: false
  pay_by_instalments: false

logging:
  level: debug
  redact: [email, phone, date_of_birth, number_plate]
