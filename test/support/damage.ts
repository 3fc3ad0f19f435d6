import fc from "fast-check";

/** What a crash, a bad disk or a careless copy does to a file. */
export function withDamagedBytes(sound: Buffer): fc.Arbitrary<Buffer> {
  const [at, length] = [fc.noBias(fc.nat(sound.length - 1)), fc.integer({ min: 1, max: 300 })];
  const spliced = (from: number, count: number, put: Uint8Array = Buffer.alloc(0)) =>
    Buffer.concat([sound.subarray(0, from), put, sound.subarray(from + count)]);
  return fc.oneof(
    at.map((end) => sound.subarray(0, end)),
    at.map((start) => sound.subarray(start)),
    fc.tuple(at, length).map(([from, count]) => spliced(from, count)),
    fc.tuple(at, length).map(([from, count]) => spliced(from, count, Buffer.alloc(count))),
    fc.tuple(at, fc.uint8Array({ minLength: 1 })).map(([from, noise]) => spliced(from, noise.length, noise)),
  );
}

const pathsIn = (value: unknown): string[][] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
    : [];

const WRONG_VALUES = [undefined, null, true, -1, 1e308, "", "text", [], [null], ["text"], {}, { type: "text" }];

/** Still JSON, but with a few values gone or of another type. */
export function withWrongValues<T>(sound: T): fc.Arbitrary<T> {
  const change = fc.noBias(fc.tuple(fc.constantFrom(...pathsIn(sound)), fc.constantFrom<unknown>(...WRONG_VALUES)));
  return fc.array(change, { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = structuredClone(sound);
    for (const [path, value] of changes) {
      const holder = path.slice(0, -1).reduce((inner: any, key) => inner?.[key], copy);
      if (typeof holder === "object" && holder !== null) holder[path.at(-1)!] = structuredClone(value);
    }
    return JSON.parse(JSON.stringify(copy));
  });
}
