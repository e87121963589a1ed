import { cached } from "./cache.ts";
import { onSale } from "./catalogue.ts";
import { shops } from "./config.ts";

export function menu(shop: string, day: string) {
  const make = () => onSale(shop, day).map(({ id, price }) => ({ id, price }));
  return cached(`menu:${day}`, make, shops[shop].menuCacheSeconds);
}
