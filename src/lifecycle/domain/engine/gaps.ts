// Something that OpenClaw has and Turnscope lacks. It is known by its words, since an engine may wrap the error.

const GAP = "is not provided by Turnscope";

export const describeGap = (what: string, why?: string): string => `${what} ${GAP}${why ? `: ${why}` : ""}`;

export const isGap = (message: string): boolean => message.includes(GAP);
