/** Pieces of tool schemas. Hosts reject unions, `$ref`s and lists of types, so there are none. */
import Type, { type TObject, type TProperties, type TSchema } from "typebox";
import * as scalars from "./scalars.ts";

export const text = (description: string, maxLength = 256) =>
  Type.Optional(Type.String({ description, maxLength }));
export const flag = (description: string) => Type.Optional(Type.Boolean({ description }));

export const whole = (...args: Parameters<typeof scalars.whole>) => Type.Optional(scalars.whole(...args));
export const optionalChoice = <const Value extends string>(values: readonly Value[], description: string) =>
  Type.Optional(scalars.oneOf(values, description));

/** Any JSON, to be checked by something that can explain it better. */
export function anything(description: string): TSchema {
  return Type.Unsafe({ description });
}

const SESSION = {
  sessionToken: text("Your session token, unless your host sends it as an Authorization header."),
};

const WRITING = {
  idempotencyKey: text(
    "Any text of your choosing. A retry with the same key returns the first result and does nothing more.",
    128,
  ),
  expectedVersion: whole("Refuse the call if the registry is no longer at this version."),
};

export function reading<Properties extends TProperties>(
  properties: Properties,
): TObject<Properties & typeof SESSION> {
  return Type.Object({ ...properties, ...SESSION }, { additionalProperties: false });
}

export function writing<Properties extends TProperties>(
  properties: Properties,
  additionalProperties = false,
) {
  return Type.Object({ ...properties, ...WRITING, ...SESSION }, { additionalProperties });
}
