import { onSale } from "./catalogue.ts";

export type Line = { id: string; quantity: number; price: number };

export function readBasket(sent: Line[], shop: string, day: string): Line[] {
  return sent.map((line) => {
    const product = onSale(shop, day).find(({ id }) => id === line.id);
    if (!product) throw new RangeError(`${line.id} is not on sale`);
    if (!Number.isInteger(line.quantity) || line.quantity < 1) throw new RangeError("bad quantity");
    return { ...line, ...product };
  });
}
