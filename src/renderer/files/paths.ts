export const nameOf = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

/** Of each path, the fewest last parts that no other ends in. */
export function distinctEndings(paths: string[]): string[] {
  const ending = (path: string, count: number): string => path.split(/[\\/]/).slice(-count).join("/");
  return paths.map((path) => {
    let count = 1;
    while (paths.some((other) => other !== path && ending(other, count) === ending(path, count)) && count < path.length)
      count += 1;
    return ending(path, count);
  });
}
