package io.rocecm.interop;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One line of output with a name and fields. It is either JSON, named by its {@code event} or {@code type}, or in
 * cm-probe's form: {@code NAME key=value key=value}.
 */
record Event(String name, JsonNode json) {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern PROBE_LINE = Pattern.compile("[A-Z_]+( \\w+=\\S*)*");

    static Optional<Event> parse(String line) {
        if (line.startsWith("{")) {
            return parseJson(line);
        }
        if (!PROBE_LINE.matcher(line).matches()) {
            return Optional.empty();
        }
        String[] words = line.split(" ");
        ObjectNode fields = JSON.createObjectNode();
        for (int i = 1; i < words.length; i++) {
            String[] pair = words[i].split("=", 2);
            fields.put(pair[0], pair[1]);
        }
        return Optional.of(new Event(words[0], fields));
    }

    private static Optional<Event> parseJson(String line) {
        try {
            JsonNode json = JSON.readTree(line);
            return Optional.of(
                    new Event(json.path(json.has("event") ? "event" : "type").asText(), json));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    /** Fails if the field is missing. {@code fields/qpn} reaches into an object. */
    String text(String field) {
        JsonNode value = json.at("/" + field);
        if (value.isMissingNode()) {
            throw new AssertionError("no field " + field + " in " + this);
        }
        return value.asText();
    }

    long number(String field) {
        return Long.decode(text(field));
    }
}
