export interface Endpoint {
  baseUrl: string;
  key?: string;
}
