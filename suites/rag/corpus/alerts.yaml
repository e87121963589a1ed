# What wakes somebody up. A page rings the on-call engineer; a ticket waits for the morning.
# Every rule must say what the person who gets it should do.
rules:
  - name: ManifestNotLodged
    when: a sailing is 5 minutes past departure with no manifest ashore
    action: page
    severity: 1
    advice: Ring the port first. They may already be on paper.

  - name: DuplicateCharge
    when: 3 cards are each charged the same amount twice within 10 minutes
    action: page
    severity: 1
    advice: Turn retries off in Tollgate, then look for the cause.

  - name: CheckoutFailing
    when: over 15% of payments fail for 5 minutes
    action: page
    severity: 2
    advice: Look at the provider's status page before rolling anything back.

  - name: TextsBackedUp
    when: an urgent text has waited for 4 minutes
    action: page
    severity: 2
    advice: Check that Foghorn has moved to its fallback.

  - name: StandbyLagging
    when: the standby database is over 120 seconds behind for 10 minutes
    action: ticket
    severity: 3
    advice: Usually the link to Kelvary. Hold releases until it has caught up.

  - name: CertificateExpiring
    when: any certificate has under 18 days left
    action: ticket
    severity: 3
    advice: Renewal is automatic, so find out why it did not happen.

  - name: ScannerSilent
    when: a scanner has not synced for 30 hours
    action: ticket
    severity: 3
    advice: Ask the port whether it is in a drawer. If not, mark it as lost.
