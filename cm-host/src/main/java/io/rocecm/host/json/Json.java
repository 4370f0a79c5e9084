package io.rocecm.host.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Values to JSON and back. Jackson's streaming core starts far faster than its mapper, and is far smaller. */
public final class Json {
    public static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .rootValueSeparator("")
            .build();

    private static final int LARGEST_EXPONENT = 400;

    private Json() {}

    /** Seconds since 1970, to the microsecond. */
    public static BigDecimal seconds(Instant time) {
        return BigDecimal.valueOf(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000, 6);
    }

    public static BigDecimal seconds(Duration span) {
        return seconds(Instant.EPOCH.plus(span));
    }

    /** An enum constant as options and JSON spell it: {@code no-listener}. */
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Writes any value that {@link Fields} takes. */
    public static void write(JsonGenerator json, Object value) throws IOException {
        if (value instanceof Number || value instanceof Boolean || value instanceof String) {
            json.writeObject(value);
        } else if (value instanceof JsonObject object) {
            json.writeStartObject();
            object.writeTo(new Streamed(json));
            json.writeEndObject();
        } else if (value instanceof Map<?, ?> map) {
            write(json, (JsonObject) fields -> map.forEach((name, field) -> fields.with(name.toString(), field)));
        } else if (value instanceof Collection<?> items) {
            json.writeStartArray();
            for (Object item : items) {
                write(json, item);
            }
            json.writeEndArray();
        } else {
            json.writeString(value.toString());
        }
    }

    /** Reads one object, as a map of maps, lists, strings, booleans and numbers. A null is left out. */
    public static Map<String, Object> readObject(byte[] bytes, int offset, int length) throws IOException {
        try (JsonParser json = FACTORY.createParser(bytes, offset, length)) {
            if (json.nextToken() != JsonToken.START_OBJECT) {
                throw new JsonParseException(json, "it does not begin with {");
            }
            Map<String, Object> object = readFields(json);
            if (json.nextToken() != null) {
                throw new JsonParseException(json, "more follows its last }");
            }
            return object;
        }
    }

    private static Map<String, Object> readFields(JsonParser json) throws IOException {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.VALUE_NULL && fields.put(name, readValue(json)) != null) {
                throw new JsonParseException(json, "it has '" + name + "' twice");
            }
        }
        return fields;
    }

    private static Object readValue(JsonParser json) throws IOException {
        return switch (json.currentToken()) {
            case START_OBJECT -> readFields(json);
            case START_ARRAY -> readItems(json);
            case VALUE_NUMBER_INT -> json.getNumberValue();
            case VALUE_NUMBER_FLOAT -> decimal(json);
            case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
            default -> json.getText();
        };
    }

    /** Decimals are written back in plain digits, of which an exponent could ask for billions. */
    private static BigDecimal decimal(JsonParser json) throws IOException {
        try {
            BigDecimal number = json.getDecimalValue();
            if (Math.abs((long) number.scale()) <= LARGEST_EXPONENT) {
                return number;
            }
        } catch (NumberFormatException exponentOverflows) {
            // Refused below.
        }
        throw new JsonParseException(json, "it has a number that is out of range");
    }

    private static List<Object> readItems(JsonParser json) throws IOException {
        List<Object> items = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (json.currentToken() != JsonToken.VALUE_NULL) {
                items.add(readValue(json));
            }
        }
        return items;
    }

    private record Streamed(JsonGenerator json) implements Fields {
        @Override
        public Fields with(String name, Object value) {
            try {
                json.writeFieldName(name);
                write(json, value);
                return this;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
