import { serveParent } from "../../support/rpc.ts";
import { Lane } from "./lane.ts";

serveParent(new Lane());
