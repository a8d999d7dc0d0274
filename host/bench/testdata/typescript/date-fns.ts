import { addBusinessDays, format, parseISO } from "date-fns";

export function run(term: { from: string; working_days: number }) {
  return { due: format(addBusinessDays(parseISO(term.from), term.working_days), "EEEE d MMMM yyyy") };
}
