// Tollgate: one payment, with retries.
import { randomUUID } from "node:crypto";
import { provider, Declined } from "./provider";
import { flags } from "./flags";
import { sleep } from "./time";

const MAX_ATTEMPTS = 4;
const ATTEMPT_TIMEOUT_MS = 6000;
const FIRST_PAUSE_MS = 500;

export interface Payment {
  bookingRef: string;
  pence: number;
  cardToken: string;
}

export type Outcome = "paid" | "declined" | "unknown";

export async function charge(payment: Payment): Promise<Outcome> {
  // One key for all attempts: it is how the provider knows a repeat. Keep it outside the loop.
  const key = randomUUID();
  const attempts = flags.retriesEnabled ? MAX_ATTEMPTS : 1;

  for (let attempt = 1; attempt <= attempts; attempt++) {
    try {
      await provider.capture(payment, { key, timeoutMs: ATTEMPT_TIMEOUT_MS });
      return "paid";
    } catch (error) {
      // The bank has said no, and asking again may get the card blocked.
      if (error instanceof Declined) return "declined";
      if (attempt < attempts) await sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1));
    }
  }
  // The money may or may not have moved. The hourly comparison settles it,
  // and meanwhile Gangway keeps the customer's space.
  return "unknown";
}
