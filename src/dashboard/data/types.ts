import type { components } from "../../client/schema.ts";

export type Schemas = components["schemas"];
export type Attempt = Schemas["Attempt"];
export type Bucket = Schemas["Bucket"];
export type Delivery = Schemas["Delivery"];
export type Endpoint = Schemas["Endpoint"];
export type EventType = Schemas["EventType"];
export type Me = Schemas["Me"];
export type Message = Schemas["Message"];
export type Origin = Schemas["Origin"];
export type Policy = Schemas["Policy"];
export type PolicySetting = Schemas["PolicySetting"];
export type Project = Schemas["Project"];
export type Provider = Schemas["Provider"];
export type Source = Schemas["Source"];
export type Secret = Schemas["Secret"];
export type Stats = Schemas["Stats"];
export type Status = Schemas["Status"];
