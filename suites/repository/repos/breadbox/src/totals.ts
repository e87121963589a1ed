import type { Line } from "./basket.ts";
import type { Shop } from "./config.ts";

function lineTotal({ price, quantity }: Line): number {
  const full = price * quantity;
  return quantity >= 6 ? Math.floor((full * 9) / 10) : full;
}

export function total(lines: Line[], shop: Shop): number {
  const goods = lines.reduce((sum, line) => sum + lineTotal(line), 0);
  return goods + (goods >= shop.freeDeliveryFrom ? 0 : shop.delivery);
}
