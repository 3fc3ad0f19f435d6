const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const AGE = /^(\d+(?:\.\d+)?) ?([mhdw])$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/;

/**
 * The time that an age such as `7d` or an ISO date stands for, which is local unless it names a zone. A whole day
 * has two `edge`s. Undefined for anything else.
 */
export function parseTime(text: string, edge: "start" | "end", now = Date.now()): number | undefined {
  const [, amount, unit] = AGE.exec(text.trim()) ?? [];
  if (unit) return now - Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  const [, day, time] = DATE.exec(text.trim()) ?? [];
  // Left to itself, `Date` takes the 30th of February for a day in March.
  if (!day || (new Date(day).toJSON() as string | null)?.slice(0, day.length) !== day) return undefined;
  return Date.parse(`${day}T${time ?? (edge === "start" ? "00:00" : "24:00")}`) || undefined;
}

const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** In local time, as in "2026-03-01". */
export function localDay(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}
