export interface Endpoint {
  /** Without its query. */
  baseUrl: string;
  key?: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
}
