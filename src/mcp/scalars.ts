/** Schemas that tools and public routes share. */
import Type from "typebox";

/** `Type.Enum` leaves out `type`, and hosts reject a union. */
export function oneOf<const Value extends string>(values: readonly Value[], description?: string) {
  return Type.Unsafe<Value>({ type: "string", enum: values, description });
}

export function whole(description: string, minimum = 0, maximum = Number.MAX_SAFE_INTEGER) {
  return Type.Integer({ description, minimum, maximum });
}
