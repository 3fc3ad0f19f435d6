import { startGateway, summarizer } from "../../support/gateway.ts";

// A gateway in a process of its own, so that the campaign can kill it. It says when a turn is held, and when it is done.

/** Its records outgrow the store, so that a limit on file size can stop the one and not the other. */
const assemble = async ({ messages }) => ({ messages, estimatedTokens: 10, notes: "word ".repeat(200_000) });
const gateway = startGateway(process.argv[2], summarizer({ assemble }));
let release: () => void;

process.on("message", ({ prompt }: any) => {
  if (!prompt) return release();
  // oxlint-disable-next-line unicorn/no-thenable -- it must know when it is awaited
  const hold = { then: (resume) => ((release = resume), process.send!("held")) } as any;
  void gateway.turn("agent:main:main", prompt, { hold }).then(() => process.send!("done"));
});
