import { serveParent } from "../../support/rpc.ts";
import { SessionReader } from "./reader.ts";

serveParent(new SessionReader());
