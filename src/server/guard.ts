import { isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { holdsToken, newToken } from "../lifecycle/support/loopback.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
export const isLoopback = (address: string): boolean => LOOPBACK.includes(address) || address === "::1";

/**
 * A site that makes its own name lead to this machine still sends that name. The port is not checked, since a tunnel
 * may have any.
 */
function isOurName(host: string | undefined, bound: string): boolean {
  const name = URL.parse(`http://${host}`)?.hostname ?? "";
  return isLoopback(name) || (!isLoopback(bound) && (name === bound || isIP(name.replace(/^\[|\]$/g, "")) !== 0));
}

/** Lets a request through only from our own page, in a browser that was once given `token`. */
export function guard(token: string, bound: string): MiddlewareHandler {
  // A browser shares cookies among all ports of a host, so two tunnels would overwrite one of the same name.
  const cookie = { name: `turnscope-${newToken().slice(0, 8)}`, value: newToken() };
  return async (context, next) => {
    const { host, origin, upgrade } = context.req.header();
    if (!isOurName(host, bound))
      return context.text("Turnscope answers only to localhost. Reach it through a tunnel.", 403);
    if ((origin ?? upgrade) !== undefined && URL.parse(origin ?? "")?.host !== host)
      return context.text("Turnscope answers only its own page.", 403);
    if (holdsToken(context.req.query("token"), token)) {
      setCookie(context, cookie.name, cookie.value, { httpOnly: true, sameSite: "Strict" });
      return context.redirect("/", 303);
    }
    if (holdsToken(getCookie(context, cookie.name), cookie.value)) return next();
    return context.text("Open the address that `turnscope serve` printed, with its token.", 401);
  };
}
