package io.rocecm.host.json;

/** Something that can be written as a JSON object, without being built in memory first. */
@FunctionalInterface
public interface JsonObject {
    void writeTo(Fields fields);
}
