/** Each imports only from those before it. */
const LAYERS = ["support", "domain", "recording", "formats", "analysis", "runtime", "workflows", "app"];

export default {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-a-later-layer`,
      severity: "error",
      from: { path: `^src/lifecycle/${layer}/` },
      to: { path: `^src/lifecycle/(${LAYERS.slice(index + 1).join("|")})/` },
    })),
    {
      name: "outside-every-layer",
      severity: "error",
      from: {},
      to: { path: "^src/lifecycle/", pathNot: `^src/lifecycle/(${LAYERS.join("|")})/` },
    },
    { name: "cycle-in-the-page", severity: "error", from: { path: "^src/renderer/" }, to: { circular: true } },
    {
      name: "cycle-between-folders",
      severity: "error",
      scope: "folder",
      from: { path: "^src/lifecycle/" },
      to: { circular: true },
    },
  ],
  options: {
    includeOnly: "^src/(lifecycle|renderer)/",
    exclude: "/generated/",
    // An import of a type counts too.
    tsPreCompilationDeps: true,
  },
};
