import { products, type Product } from "./config.ts";

export function onSale(shop: string, day: string): Product[] {
  return products.filter((product) => product.shops.includes(shop) && (product.days?.includes(day) ?? true));
}
