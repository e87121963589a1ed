import { readBasket, type Line } from "./basket.ts";
import { shops } from "./config.ts";
import { menu } from "./menu.ts";
import { total } from "./totals.ts";

type Request = { shop: string; day: string; lines: Line[] };

export const routes = {
  "GET /menu": ({ shop, day }: Request) => menu(shop, day),
  "POST /orders": ({ shop, day, lines }: Request) => ({ charge: total(readBasket(lines, shop, day), shops[shop]) }),
};
