import { expect, test } from "vitest";
import { ticksBetween } from "../../src/report/axis.ts";

test("the chart's axis takes in every value in round steps", () => {
  expect(ticksBetween(6210, 6880, 5)).toEqual([6200, 6400, 6600, 6800, 7000]);
  expect(ticksBetween(100, 100, 5)).toEqual([100, 101]);
});
