package io.rocecm.host.json;

/** Takes the fields of one JSON object, in order. */
@FunctionalInterface
public interface Fields {
    /** Takes numbers, booleans, {@link JsonObject}s, and maps and collections of them. Anything else is written as its text. */
    Fields with(String name, Object value);
}
