const pounds = (pence) => `£${(pence / 100).toFixed(2)}`;

export function preview(lines) {
  const goods = lines.reduce((sum, line) => sum + line.price * line.quantity, 0);
  return `${pounds(goods)} before discounts and delivery`;
}

export async function placeOrder(shop, day, lines) {
  const reply = await fetch("/orders", { method: "POST", body: JSON.stringify({ shop, day, lines }) });
  return `You will be charged ${pounds((await reply.json()).charge)}`;
}
