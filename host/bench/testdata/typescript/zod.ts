import * as z from "zod";

const Order = z.object({
  customer: z.email(),
  lines: z.array(z.object({ sku: z.string().regex(/^[A-Z]+-\d+$/), quantity: z.int().positive(), cents: z.int() })),
});

export function run(input: unknown) {
  return { cents: Order.parse(input).lines.reduce((sum, line) => sum + line.quantity * line.cents, 0) };
}

// A schema compiles itself on first use, which the kit's guide says to do at the top level.
run({ customer: "a@example.com", lines: [{ sku: "A-1", quantity: 1, cents: 1 }] });
