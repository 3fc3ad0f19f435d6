export const nameOf = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

export const when = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});
