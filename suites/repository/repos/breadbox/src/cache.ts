const entries = new Map<string, { value: unknown; expires: number }>();

/** The key must name everything that `make` depends on. */
export function cached<T>(key: string, make: () => T, seconds = 60): T {
  const entry = entries.get(key);
  if (entry && entry.expires > Date.now()) return entry.value as T;
  const value = make();
  entries.set(key, { value, expires: Date.now() + seconds * 1000 });
  return value;
}
