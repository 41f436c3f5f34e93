import { seeded, weighted } from "../driver/random.js";
import { createPacedWriter } from "../driver/writer.js";
import { zipfIds } from "./reads.js";

const STATEMENTS = {
  sale: "UPDATE product SET stock = stock - 1 WHERE id = $1 AND $2 > 0",
  review: "INSERT INTO review (product_id, customer_id, stars, body) VALUES ($1, $2, 5, 'Good')",
  purchase: `WITH made AS (INSERT INTO purchase (customer_id, day) VALUES ($2, current_date) RETURNING id)
    INSERT INTO item (purchase_id, product_id, quantity) SELECT id, $1, 1 FROM made`,
};

/** The shop's own application. It writes most to the rows that are read most. */
export function createWriter(connectionString: string) {
  const random = seeded(2);
  const [product, customer] = [zipfIds(random, 50_000), zipfIds(random, 100_000)];
  const kind = weighted<keyof typeof STATEMENTS>(random, [
    [2, "sale"],
    [1, "review"],
    [1, "purchase"],
  ]);
  return createPacedWriter(connectionString, () => {
    const name = kind();
    return { name, text: STATEMENTS[name], values: [product(), customer()] };
  });
}
