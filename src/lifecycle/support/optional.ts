import { InputError, toErrorData } from "./errors.ts";
/** For a package that the small install leaves out. */
export const missingPackage = (name: string): InputError =>
  new InputError(
    `This needs the package ${name}, which is not installed. Install Turnscope again without --omit=optional.`,
  );

export const whenInstalled = <T>(name: string, loading: Promise<T>): Promise<T> =>
  loading.catch((error: unknown) => {
    throw toErrorData(error).code === "ERR_MODULE_NOT_FOUND" ? missingPackage(name) : error;
  });
