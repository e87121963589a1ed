import { readFileSync } from "node:fs";

export type Shop = { delivery: number; freeDeliveryFrom: number; menuCacheSeconds: number };
export type Product = { id: string; price: number; shops: string[]; days?: string[] };

const read = (name: string) => JSON.parse(readFileSync(new URL(`../config/${name}`, import.meta.url), "utf8"));

export const shops: Record<string, Shop> = read("shops.json");
export const products: Product[] = read("products.json");
