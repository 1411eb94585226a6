// Holds the constants' types to their paths, and prints those.
import { NastyNames } from "./names.mjs";

export const gold: "gold" = NastyNames.gold;
export const inherited: "constructor" = NastyNames.constructor_;
export const member: NastyNames = "towers.xp";
// @ts-expect-error The model has no such path.
export const typo: NastyNames = "towers.pX";

const paths: NastyNames[] = Object.values(NastyNames);
console.log(paths.join("\n"));
