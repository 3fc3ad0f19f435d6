import { expect, test } from "vitest";
import { axisOf } from "../../src/report/scales.ts";

test("an axis runs between round values, and has room for a single one", () => {
  const axis = axisOf([6210, 6880], [0, 100], 4);
  expect(axis.ticks).toEqual([6200, 6400, 6600, 6800, 7000]);
  expect([0, 6600, 9000].map((value) => axis.at(value))).toEqual([0, 50, 100]);
  expect(axisOf([100, 100], [0, 100], 1).ticks).toEqual([100, 101]);
});
